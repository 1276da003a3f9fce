# snakemake --profile workflow/profiles/slurm

executor: slurm
default-resources:
  # Your account and partition go here. Without an account, the plugin guesses one from your recent jobs.
  # slurm_account: my_lab
  # slurm_partition: batch
  disk_mb: 0

jobs: 100
cores: all # no job asks for more threads than the submitting node has; set a number to differ
local-cores: 2 # for downloads, which run on the submitting node
retries: 2 # each retry doubles the job's memory and run time
latency-wait: 60
keep-going: true

# A run waits for ever on a job whose end it cannot see. squeue soon forgets jobs, and sacct knows none
# on a cluster without accounting. The plugin only looks whether sacct is installed, so try it.
__use_yte__: true
__definitions__:
  - from subprocess import getstatusoutput
slurm-status-command: ?"squeue" if getstatusoutput("sacct --noheader --starttime=now")[0] else "sacct"
slurm-init-seconds-before-status-checks: 5

# A study's figures and its page share one submission.
groups:
  plot_alignments: short
  plot_association: short
  plot_classifiers: short
  plot_cross_validation: short
  plot_effects: short
  plot_evidence: short
  plot_factorisation: short
  plot_fuse_sweep: short
  plot_gene_lists: short
  plot_gene_network: short
  plot_gene_roc: short
  plot_loci: short
  plot_papers: short
  plot_pmi: short
  plot_selection_comparison: short
  plot_shaving_study: short
  plot_structure: short
  plot_variants: short
  record_study: short

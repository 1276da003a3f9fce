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

# The way to ask after jobs is left to the plugin: sacct where it works, since squeue forgets jobs.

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
  plot_papers: short
  plot_pmi: short
  plot_selection_comparison: short
  plot_shaving_study: short
  plot_structure: short
  record_study: short

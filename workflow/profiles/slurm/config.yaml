# snakemake --profile workflow/profiles/slurm

executor: slurm
default-resources:
  # Your account and partition go here. Without them, Slurm's defaults apply.
  # slurm_account: my_lab
  # slurm_partition: batch
  disk_mb: 0

jobs: 100
cores: all # no job asks for more threads than the submitting node has; set a number to differ
local-cores: 2 # for downloads, which run on the submitting node
retries: 2 # each retry doubles the job's memory and run time
latency-wait: 60
keep-going: true

slurm-status-command: squeue # works with and without accounting
slurm-init-seconds-before-status-checks: 5

# Jobs of a few seconds share a submission.
group-components: {short: 6}
groups:
  plot_alignments: short
  plot_association: short
  plot_classifiers: short
  plot_cross_validation: short
  plot_effects: short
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

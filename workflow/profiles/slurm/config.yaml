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
rerun-incomplete: true
keep-going: true

slurm-status-command: squeue # works with and without accounting
slurm-init-seconds-before-status-checks: 5

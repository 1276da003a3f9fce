# Snakemake applies this to every run: the output of a job that was killed is made again.
rerun-incomplete: true

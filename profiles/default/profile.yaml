# Snakemake applies these to every run.
rerun-incomplete: true # the output of a job that was killed is made again
keep-going: true # one bad study does not stop the others
scheduler: greedy # the default scheduler's solver cannot start on Apple silicon

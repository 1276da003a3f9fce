# genesieve's default settings and studies.
#
# A study is a name under an analysis. A file given with --configfile that names any study replaces
# all the studies below. Paths are relative to the working directory, and unknown keys are refused
# before any job starts. docs/ lists every key of each analysis.

seed: 1 # for every simulation, fold, permutation and random start
mirror: null # a folder or URL with the public downloads by name, for nodes without internet

spark:
  master: null # or spark://host:7077, yarn, ...; null runs Spark inside the job, on its threads
  settings: {} # Spark properties, such as {spark.executor.memory: 4g}

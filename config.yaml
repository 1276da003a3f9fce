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

# Likely classes of mutations, from their papers (docs/literature.md).
literature:
  simulated_papers: # known classes, and 20 new variants to predict
    simulate: {rows: 300, documents: 170, genes: 12, words: 200, predict: 20}
    vocabulary: 500
  # my_study:
  #   variants: training_variants # Kaggle's files, plain or zipped. Or instead of these two:
  #   text: training_text         #   table: papers.csv, civic: evidence.tsv, or kaggle: true
  #   pmi_genes: [BRCA1, CBL] # all genes if left out
  #   predict: {variants: test_variants, text: test_text}

# The genes that differ between two groups of samples (docs/expression.md).
expression:
  colon: # real: 2,000 genes in 22 normal and 40 tumour tissues (Alon et al. 1999)
    dataset: colon
  simulated: # known truth, so every method is scored
    simulate: {genes: 2000, samples: [12, 12], changed: 0.05}
  # my_study:
  #   matrix: expression.csv # genes by samples: intensities, logs or read counts
  #   samples: samples.csv # one row per sample
  #   group_column: group
  #   groups: [normal, tumour] # the reference group first
  #   pair_column: patient # only for paired samples
  #   network: {links: 9606.protein.links.v12.0.txt.gz, info: 9606.protein.info.v12.0.txt.gz}

# The few SNPs that explain a trait together (docs/gwas.md).
gwas:
  simulated_cohort: # MendelIHT's tutorial: write a PLINK trio, read it, cross-validate normal IHT
    simulate: {samples: 1000, snps: 10000, causal: 10}
    covariates: [sex]
    pcs: 0 # the simulated samples are of one population
  simulated_groups: # its last example: counts on LD blocks, with and without knowing the blocks
    simulation_study: {compare: grouping, families: [negative_binomial], runs: 20}
  # my_study:
  #   genotypes: cohort.bed # or .pgen, .vcf.gz, .bgen, a list, or a pattern such as chr*.bed
  #   phenotypes: traits.tsv # with the columns FID and IID, in any order of rows
  #   traits: [height, diabetes] # one job each; 0/1 and 1/2 are taken as control and case
  #   covariates: [age, sex]
  #   pcs: 10
  #   max_k: 20
  #   predict: {genotypes: replication.vcf.gz}

# Corresponding proteins across species' interaction networks (docs/alignment.md).
alignment:
  simulated_networks: # four networks with known protein families
    simulate: {proteins: [600, 800, 1000, 1200]}
    fuse: {max_iterations: 300}
  # my_study:
  #   networks: {human: BIOGRID-Homo_sapiens.tab3.txt, yeast: yeast_edges.tsv}
  #   similarity: [human_yeast.blast.tsv] # BLAST or DIAMOND tables, or protein, protein, score
  #   annotations: {human: goa_human.gaf.gz, yeast: goa_yeast.gaf.gz} # optional: only for judging
  #   ontology: go-basic.obo

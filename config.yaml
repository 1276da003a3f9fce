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

# What papers say about variants (docs/literature.md).
literature:
  simulated_papers: # known classes, and 20 new variants to predict
    simulate:
      rows: 300
      documents: 170
      genes: 12
      words: 200
      predict: 20
      planted: &planted [GENE101, GENE102, GENE103, GENE104, GENE105] # true in all four analyses
    vocabulary: 500
  # my_study:
  #   papers: papers/ # JATS, PubMed XML, MEDLINE, BioC, PubTator, PDF or text
  #   variant_list: tumour.maf # or an annotated VCF, or a table of gene and variant

# The genes whose expression differs between groups of samples (docs/expression.md).
expression:
  colon: # real: 2,000 genes in 22 normal and 40 tumour tissues (Alon et al. 1999)
    dataset: colon
  simulated: # known truth, so every method is scored
    simulate: {genes: 2000, samples: [12, 12], changed: 0.05, planted: *planted}
  # my_study:
  #   matrix: counts.tsv # genes by samples: read counts, intensities or logs
  #   samples: samples.csv # one row per sample, with a column called group
  #   groups: [control, low, high] # the reference group first
  #   covariates: [batch, age]
  #   subject_column: patient # only where samples share a subject
  #   gene_sets: hallmarks.gmt

# The SNPs that explain a trait, and how well they predict it (docs/gwas.md).
gwas:
  simulated_cohort: # MendelIHT's tutorial: write a PLINK trio, read it, cross-validate normal IHT
    simulate: {samples: 1000, snps: 10000, causal: 10, planted: *planted}
    covariates: [sex]
    pcs: 0 # the simulated samples are of one population
  simulated_groups: # its last example: counts on LD blocks, with and without knowing the blocks
    simulation_study: {compare: grouping, families: [negative_binomial], runs: 20}
  # my_study:
  #   genotypes: cohort.bed # or .pgen, .vcf.gz, .bgen, .hmp.txt, or a pattern such as chr*.bed
  #   phenotypes: traits.tsv # with a column of sample ids, in any order of rows
  #   traits: [height, diabetes] # one job each; 0/1 and 1/2 are taken as control and case
  #   covariates: [age, sex]
  #   genes: annotation.gtf.gz # to name each locus's gene
  #   predict: {genotypes: replication.vcf.gz}

# Orthologs, new interactions and conserved complexes across species (docs/alignment.md).
alignment:
  simulated_networks: # four networks with known protein families
    simulate: {proteins: [600, 800, 1000, 1200], planted: *planted}
    fuse: {max_iterations: 100}
  # my_study:
  #   networks: {human: BIOGRID-Homo_sapiens.tab3.txt, yeast: yeast_edges.tsv}
  #   sequences: {human: human.fasta.gz, yeast: yeast.fasta.gz} # or hits: similarity: [hits.tsv]

# The genes that several of the studies above support (docs/evidence.md).
evidence:
  simulated_genes: # should put the five planted genes first
    studies:
      - literature/simulated_papers
      - expression/simulated
      - gwas/simulated_cohort
      - alignment/simulated_networks
  # my_study:
  #   studies: [expression/my_study, gwas/my_study, literature/my_study]
  #   orthologs: alignment/my_study # only if they are of different species

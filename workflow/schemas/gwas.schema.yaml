$schema: https://json-schema.org/draft/2020-12/schema
description: One GWAS study. It has exactly one of genotypes, simulate and simulation_study.
type: object
additionalProperties: false

$defs:
  genotypes:
    type: [string, array, "null"]
    minLength: 1
    items: { type: string, minLength: 1 }
    uniqueItems: true
  names:
    type: array
    items: { type: string, minLength: 1 }
    uniqueItems: true
  family:
    enum: [auto, normal, bernoulli, poisson, negative_binomial, gamma, inverse_gaussian]
  link:
    enum: [null, identity, logit, log, probit, cloglog, cauchit, sqrt, inverse, inverse_square]

properties:
  # Data
  genotypes:
    description: A .bed, .pgen, .vcf(.gz), .bcf or .bgen file; or a list, or a pattern with *.
    $ref: "#/$defs/genotypes"
    default: null
  phenotypes:
    description: A table with IID (and FID) and the traits. Without it, they come from the .fam, .psam or .sample.
    type: [string, "null"]
    default: null
  traits:
    description: Columns to analyse, each as a name or with settings of its own.
    type: array
    default: []
    items:
      type: [string, object]
      minLength: 1
      additionalProperties: false
      required: [name]
      properties:
        name: { description: The trait's name in the results., type: string, minLength: 1 }
        column: { description: "Its column, if that has another name.", type: string }
        family: { description: Replaces the study's., $ref: "#/$defs/family" }
        link: { description: Replaces the study's., $ref: "#/$defs/link" }
  covariates:
    description: Columns of the phenotypes or of covariate_file. Text becomes categories.
    $ref: "#/$defs/names"
    default: []
  covariate_file:
    description: A second table with IID (and FID).
    type: [string, "null"]
    default: null
  categorical:
    description: Covariates whose numbers name categories, such as a batch.
    $ref: "#/$defs/names"
    default: []
  minus_nine:
    description: What -9 means. auto takes it as missing, but stops where it could be a measurement.
    enum: [auto, missing, number]
    default: auto
  rows_in_order:
    description: Accept tables without ids, whose rows follow the samples of the genotype file. Nothing can check that they do.
    type: boolean
    default: false
  autosomes:
    description: The species' number of autosomes, which tells what chromosomes 23 to 26 are. By default 22, unless a number above 26 occurs.
    type: [integer, "null"]
    minimum: 1
    default: null

  # Filters and structure
  min_maf:
    description: The lowest minor allele frequency, among the trait's samples.
    type: number
    minimum: 0
    maximum: 0.5
    default: 0.01
  max_snp_missing:
    description: The highest share of missing calls in a SNP.
    type: number
    minimum: 0
    maximum: 1
    default: 0.1
  max_sample_missing:
    description: The highest share of missing autosomal calls in a sample.
    type: number
    minimum: 0
    maximum: 1
    default: 0.1
  pcs:
    description: Principal components of the genotypes to adjust for.
    type: integer
    minimum: 0
    maximum: 100
    default: 10

  # Model
  family:
    description: auto is bernoulli for a trait coded 0/1, 1/2 or case/control, and otherwise normal.
    $ref: "#/$defs/family"
    default: auto
  link:
    description: By default identity for normal, logit for bernoulli, and log for the others.
    $ref: "#/$defs/link"
    default: null
  max_k:
    description: Cross-validate model sizes from 0 to this.
    type: integer
    minimum: 1
    maximum: 10000
    default: 20
  path:
    description: The model sizes to cross-validate, instead of all up to max_k.
    type: [array, "null"]
    items: { type: integer, minimum: 0, maximum: 10000 }
    minItems: 1
    default: null
  k:
    description: A fixed model size, without cross-validation.
    type: [integer, "null"]
    minimum: 0
    maximum: 10000
    default: null
  cv:
    description: Cross-validation folds.
    type: integer
    minimum: 2
    maximum: 20
    default: 5
  coding:
    description: How copies of the minor allele enter the model.
    enum: [additive, dominant, recessive]
    default: additive
  r:
    description: The negative binomial's size. By default it is estimated.
    type: [number, "null"]
    exclusiveMinimum: 0
    default: null
  r_method:
    description: How r is estimated.
    enum: [newton, mm]
    default: newton
  competing:
    description: Covariates that compete with the SNPs for the k places, rather than being kept.
    $ref: "#/$defs/names"
    default: []
  weights:
    description: A table of prior weights, with the columns snp and weight. Other SNPs weigh 1.
    type: [string, "null"]
    default: null
  max_frequency_weight:
    description: Favour rare alleles with weights up to this.
    type: [number, "null"]
    minimum: 1
    default: null
  groups:
    description: A table with the columns snp, group and, optionally, k. Model sizes are then per group.
    type: [string, "null"]
    default: null
  max_groups:
    description: How many groups may have effects.
    type: [integer, "null"]
    minimum: 1
    default: null
  multivariate:
    description: Fit all traits in one multivariate normal model. k then counts effects over all traits.
    type: boolean
    default: false

  # Further outputs
  proxy_r2:
    description: The lowest r² of an LD proxy.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 0.8
  proxy_window_kb:
    description: How far from a selected SNP to look for proxies.
    type: number
    minimum: 0
    default: 1000
  predict:
    description: A new cohort to score. Its tables may give covariates, and traits to measure accuracy.
    type: [object, "null"]
    default: null
    additionalProperties: false
    required: [genotypes]
    properties:
      genotypes: { description: In any of the formats., $ref: "#/$defs/genotypes", not: { enum: [null, []] } }
      phenotypes: { description: As for the study., type: [string, "null"], default: null }
      covariate_file: { description: As for the study., type: [string, "null"], default: null }

  # Simulations
  simulate:
    description: Simulate one cohort of the study's family, write it as PLINK files, and analyse those.
    type: [object, "null"]
    default: null
    additionalProperties: false
    properties:
      samples: { description: Samples., type: integer, minimum: 50, maximum: 1000000, default: 1000 }
      snps: { description: SNPs., type: integer, minimum: 10, maximum: 10000000, default: 10000 }
      causal: { description: SNPs with an effect., type: integer, minimum: 0, default: 10 }
      ld:
        description: The chance that an allele repeats along a haplotype of 20 SNPs. By default SNPs are independent.
        type: [number, "null"]
        minimum: 0
        maximum: 1
        default: null
  simulation_study:
    description: Repeat one of the paper's experiments on many simulated cohorts.
    type: [object, "null"]
    default: null
    additionalProperties: false
    properties:
      compare:
        description: IHT, lasso and marginal tests (methods), or IHT with and without groups (grouping).
        enum: [methods, grouping]
        default: methods
      runs: { description: Cohorts per family., type: integer, minimum: 2, default: 50 }
      samples: { description: Samples., type: integer, minimum: 200, maximum: 100000, default: 1000 }
      snps: { description: SNPs., type: integer, minimum: 200, maximum: 1000000, default: 10000 }
      families:
        description: The traits' families.
        type: array
        items: { enum: [normal, bernoulli, poisson, negative_binomial] }
        minItems: 1
        uniqueItems: true
        default: [normal, bernoulli, poisson, negative_binomial]

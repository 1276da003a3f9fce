$schema: https://json-schema.org/draft/2020-12/schema
description: One expression study. It takes one of matrix, dataset, simulate and simulation_study.
type: object
additionalProperties: false
properties:
  matrix:
    description: A table of genes (rows) by samples (columns), of intensities, logs or counts.
    type: [string, "null"]
    default: null
  samples:
    description: The sample sheet, one row per sample, in any order.
    type: [string, "null"]
    default: null
  dataset:
    description: A public data set instead; colon is shipped and golden_spike is downloaded.
    enum: [colon, golden_spike, null]
    default: null
  annotation:
    description: A table with gene ids first; its other columns, such as symbol, join the results.
    type: [string, "null"]
    default: null
  truth:
    description: A table with every gene's id first and 0 or 1 under changed, to score the methods by.
    type: [string, "null"]
    default: null

  gene_column:
    description: The matrix's column of gene ids; null means the first.
    type: [string, "null"]
    default: null
  sample_column:
    description: The sheet's column of sample names; null means the one that fits the matrix best.
    type: [string, "null"]
    default: null
  group_column:
    description: The sheet's column of groups.
    type: string
    default: group
  groups:
    description: The reference group and the other one. Needed when the sheet has more than two.
    type: [array, "null"]
    items: {type: [string, integer]}
    minItems: 2
    maxItems: 2
    default: null
  pair_column:
    description: The sheet's column of patients; tests and permutations then stay within patients.
    type: [string, "null"]
    default: null

  log2:
    description: Whether to take logs; null takes them unless the values are logs already.
    type: [boolean, "null"]
    default: null
  counts:
    description: Whether the values are read counts; null recognises whole and estimated counts.
    type: [boolean, "null"]
    default: null
  normalise:
    description: How to make samples comparable; auto is tmm for counts and otherwise median.
    enum: [auto, median, tmm, none]
    default: auto
  min_count:
    description: Reads, in a library of median size, that a gene needs in about one group's samples.
    type: number
    minimum: 0
    default: 10
  max_missing:
    description: The largest share of missing values in a gene that is kept.
    type: number
    minimum: 0
    maximum: 1
    default: 0.2

  fdr:
    description: The false discovery rate of the selected genes and of limma's list.
    type: number
    exclusiveMinimum: 0
    maximum: 0.5
    default: 0.05
  permutations:
    description: Label permutations; a design that allows fewer uses all that it has.
    type: integer
    minimum: 1
    maximum: 100000
    default: 200

  kernel:
    description: The kernel behind influence and shaved.
    enum: [gaussian, linear, polynomial]
    default: gaussian
  degree:
    description: The polynomial kernel's degree.
    type: integer
    minimum: 1
    maximum: 5
    default: 2
  kappa:
    description: The ridge of kernel CCA.
    type: number
    minimum: 1.0e-9
    default: 0.001
  loss:
    description: Huber and Hampel give the robust variants of kernel CCA.
    enum: [square, huber, hampel]
    default: square
  tolerance:
    description: The rank grows until a step changes the influence by at most this share.
    type: number
    minimum: 0
    default: 0.03
  max_rank:
    description: Where the rank stops growing regardless.
    type: integer
    minimum: 2
    maximum: 8192
    default: 2048

  network:
    description: A protein network in which to test the lists for enrichment.
    type: [object, "null"]
    additionalProperties: false
    required: [links]
    default: null
    properties:
      links:
        description: STRING's protein.links file, or any table that starts with two symbols.
        type: string
      info:
        description: STRING's protein.info file, which turns protein ids into symbols.
        type: [string, "null"]
        default: null
      min_score:
        description: The lowest score, out of 1000, of a link that is kept.
        type: number
        minimum: 0
        maximum: 1000
        default: 400

  simulate:
    description: One simulated experiment, in which genes differ in level and variance.
    type: [object, "null"]
    additionalProperties: false
    default: null
    properties:
      genes: {description: Genes., type: integer, minimum: 100, maximum: 1000000, default: 2000}
      samples:
        description: Samples in the control and the treated group.
        type: array
        items: {type: integer, minimum: 2, maximum: 2000}
        minItems: 2
        maxItems: 2
        default: [12, 12]
      changed: {description: Share of genes changed., type: number, minimum: 0, maximum: 0.5, default: 0.05}
      up: {description: Share of changes that go up., type: number, minimum: 0, maximum: 1, default: 0.5}
      spread_ratio:
        description: The treated group's noise over the control group's.
        type: number
        exclusiveMinimum: 0
        maximum: 10
        default: 1
      paired: {description: Each patient gives both samples., type: boolean, default: false}
      counts: {description: Read counts instead of log2 intensities., type: boolean, default: false}

  simulation_study:
    description: The paper's simulation study, over every combination of these lists.
    type: [object, "null"]
    additionalProperties: false
    default: null
    properties:
      data_sets: {description: Per combination., type: integer, minimum: 2, maximum: 10000, default: 100}
      genes: {description: Per data set., type: integer, minimum: 100, maximum: 100000, default: 1000}
      readings:
        description: Readings of the paper's means "in (3, 5)".
        type: array
        items: {enum: [U, F, M, T]}
        minItems: 1
        uniqueItems: true
        default: [U, F, M, T]
      noises:
        description: Normal or t noise of variance 0.1, or t noise left unscaled.
        type: array
        items: {enum: [normal, scaled_t, t]}
        minItems: 1
        uniqueItems: true
        default: [normal, scaled_t, t]
      samples:
        description: Samples per group.
        type: array
        items: {type: integer, minimum: 2, maximum: 1000}
        minItems: 1
        uniqueItems: true
        default: [3, 15]
      changed:
        description: Shares of genes changed.
        type: array
        items: {type: number, exclusiveMinimum: 0, maximum: 0.5}
        minItems: 1
        uniqueItems: true
        default: [0.02, 0.06]

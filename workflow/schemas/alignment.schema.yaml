$schema: https://json-schema.org/draft/2020-12/schema
description: One alignment study, of the user's networks or of simulated ones.
type: object
additionalProperties: false
$defs:
  path: {type: string, minLength: 1}
  files:
    type: [object, "null"]
    propertyNames: {type: string}
    additionalProperties: {$ref: "#/$defs/path"}
  hits:
    type: [string, object]
    additionalProperties: false
    required: [file, species]
    properties:
      file: {$ref: "#/$defs/path"}
      species:
        description: The species of the first column and of the second.
        type: array
        items: {type: string}
        minItems: 2
        maxItems: 2
  gamma: {type: number, minimum: 0, maximum: 1000000}
  alpha: {type: number, minimum: 0, maximum: 1}
  rank: {type: integer, minimum: 1, maximum: 2000}
properties:
  networks:
    description: Each species' edge list, or its BioGRID, STRING or PSI-MITAB file.
    $ref: "#/$defs/files"
    minProperties: 2
    maxProperties: 64
    default: null
  similarity:
    description: BLAST or DIAMOND tables, or tables of protein, protein and score.
    type: [array, string, "null"]
    items: {$ref: "#/$defs/hits"}
    default: null
  score:
    description: What the scores are; bitscore stands for any score where larger is better.
    enum: [auto, evalue, bitscore]
    default: auto
  max_evalue:
    description: Weaker hits are ignored.
    type: number
    minimum: 0
    maximum: 1
    default: 0.001
  min_confidence:
    description: STRING links with a lower combined score are ignored; 0.4 is STRING's 400.
    type: number
    minimum: 0
    maximum: 1
    default: 0.4
  methods:
    description: The aligners and controls to run.
    type: array
    items: {enum: [refined, families, fuse, sequence, isorank, shuffled]}
    minItems: 1
    uniqueItems: true
    default: [refined, families, fuse, sequence, isorank, shuffled]
  fuse:
    description: The settings of fuse and of its control, shuffled.
    type: object
    additionalProperties: false
    default: {}
    properties:
      ranks:
        description: One rank for all species, one for each by name, or pca.
        anyOf:
          - const: pca
          - $ref: "#/$defs/rank"
          - {type: object, additionalProperties: {$ref: "#/$defs/rank"}}
        default: pca
      gamma:
        description: The weight of the networks in the factorisation.
        $ref: "#/$defs/gamma"
        default: 0.01
      max_iterations:
        description: The factorisation stops here if it has not settled.
        type: integer
        minimum: 1
        maximum: 100000
        default: 1000
      weights:
        description: How an E-value becomes a weight.
        enum: [log_evalue, one_minus_evalue]
        default: log_evalue
      top:
        description: The share of each protein's predicted scores that is kept.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.05
      alpha:
        description: The weight of sequence against predicted scores in the matching.
        $ref: "#/$defs/alpha"
        default: 0.6
  sweep:
    description: Values of FUSE's settings to try, one at a time; {} takes the defaults.
    type: [object, "null"]
    additionalProperties: false
    default: null
    properties:
      gamma:
        description: Values of gamma.
        type: array
        items: {$ref: "#/$defs/gamma"}
        minItems: 1
        default: [0, 0.01, 0.7, 10]
      alpha:
        description: Values of alpha.
        type: array
        items: {$ref: "#/$defs/alpha"}
        minItems: 1
        default: [0.1, 0.6, 0.9, 1]
      ranks:
        description: Ranks, each for all species.
        type: array
        items: {$ref: "#/$defs/rank"}
        minItems: 1
        default: [20, 80, 160]
      max_iterations:
        description: Iterations of each fit of the sweep.
        type: integer
        minimum: 1
        maximum: 100000
        default: 200
  annotations:
    description: A GAF file for any of the species. Used to judge alignments, never to make them.
    $ref: "#/$defs/files"
    default: null
  ontology:
    description: GO as an OBO file. Without it, terms are compared as they are.
    type: [string, "null"]
    default: null
  evidence:
    description: The GO evidence codes that count.
    type: array
    items: {type: string, pattern: "^[A-Z]{2,3}$"}
    minItems: 1
    default: [EXP, IDA, IMP, IGI, IEP, HTP, HDA, HMP, HGI, HEP]
  bp_depth:
    description: Biological processes are compared at this depth below the root.
    type: integer
    minimum: 1
    default: 5
  mf_depth:
    description: Molecular functions are compared at this depth below the root.
    type: integer
    minimum: 1
    default: 4
  truth:
    description: For any of the species, a table of protein and true group.
    $ref: "#/$defs/files"
    default: null
  compare:
    description: Other programs' alignment files by name, to be scored beside these.
    $ref: "#/$defs/files"
    default: null
  simulate:
    description: Simulate the networks, hits, true families and annotations.
    type: [object, "null"]
    additionalProperties: false
    default: null
    properties:
      proteins:
        description: The size of each species' network.
        type: array
        items: {type: integer, minimum: 20, maximum: 200000}
        minItems: 2
        maxItems: 64
        default: [600, 800, 1000, 1200]
      degree:
        description: About the mean number of interactions of a protein in the largest network.
        type: number
        minimum: 1
        maximum: 200
        default: 8
      superfamily_size:
        description: The mean number of families that resemble each other in sequence.
        type: number
        minimum: 1
        maximum: 200
        default: 5
      conservation:
        description: The chance that a species keeps an ancestral interaction.
        type: number
        minimum: 0.05
        maximum: 1
        default: 0.5

$schema: https://json-schema.org/draft/2020-12/schema
description: One literature study. It names one input, and may name variants to predict.
type: object
additionalProperties: false
$defs:
  file: {type: [string, "null"], minLength: 1}
properties:
  variants:
    description: Kaggle's table of ID, Gene, Variation and Class, plain or zipped.
    $ref: "#/$defs/file"
    default: null
  text:
    description: Kaggle's file of ID||Text lines, plain or zipped.
    $ref: "#/$defs/file"
    default: null
  table:
    description: One table of gene, variant, text and class, with id and group if it has them.
    $ref: "#/$defs/file"
    default: null
  civic:
    description: CIViC's clinical evidence summaries, of any release.
    $ref: "#/$defs/file"
    default: null
  kaggle:
    description: Download the competition's training files with your own Kaggle login.
    type: boolean
    default: false
  model:
    description: Another study's model.npz, to predict with and train nothing.
    $ref: "#/$defs/file"
    default: null
  simulate:
    description: Simulate variants and papers with known classes.
    type: [object, "null"]
    default: null
    additionalProperties: false
    properties:
      rows: {description: Labelled variants., type: integer, minimum: 20, maximum: 1000000, default: 300}
      documents: {description: Distinct papers., type: integer, minimum: 10, default: 170}
      genes: {description: Genes to draw from., type: integer, minimum: 1, maximum: 20000, default: 12}
      words: {description: Mean words a paper., type: integer, minimum: 20, maximum: 100000, default: 200}
      predict: {description: Further variants to predict., type: integer, minimum: 0, maximum: 10000, default: 0}
  documents:
    description: A table of ID and group, which says which rows share a paper in place of identical text.
    $ref: "#/$defs/file"
    default: null
  predict:
    description: Variants to predict, as variants with text, or as one table.
    type: [object, "null"]
    default: null
    additionalProperties: false
    properties:
      variants: {description: "A table of ID, Gene and Variation.", $ref: "#/$defs/file", default: null}
      text: {description: A file of ID||Text lines., $ref: "#/$defs/file", default: null}
      table: {description: "One table of gene, variant and text.", $ref: "#/$defs/file", default: null}
  evidence_sentences:
    description: The most sentences to quote for a prediction.
    type: integer
    minimum: 1
    maximum: 20
    default: 3
  pmi_genes:
    description: The genes whose variants get a PMI; null means all.
    type: [array, "null"]
    items: {type: string}
    minItems: 1
    default: null
  pmi_count:
    description: Count each of a gene's distinct documents once, or once a row as the article does.
    enum: [documents, rows]
    default: documents
  pmi_terms:
    description: Sets of two or more words or phrases, each of which gets a PMI over all documents.
    type: array
    maxItems: 1000
    default: []
    items:
      type: array
      minItems: 2
      maxItems: 20
      uniqueItems: true
      items: {type: string, pattern: "\\w", maxLength: 200}
  splits:
    description: The ways of holding rows out.
    type: array
    items: {enum: [holdout, random, document, gene]}
    minItems: 1
    uniqueItems: true
    default: [holdout, random, document, gene]
  vocabulary:
    description: The most words that the article's model uses.
    type: integer
    minimum: 1
    maximum: 262144
    default: 8192

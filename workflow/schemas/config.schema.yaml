$schema: https://json-schema.org/draft/2020-12/schema
description: The top level of a configuration. Each analysis has a schema of its own for a study.
type: object
additionalProperties: false
properties:
  seed:
    description: Seeds every simulation, fold, permutation and random start.
    type: integer
    minimum: 0
    maximum: 2147483647
    default: 1
  mirror:
    description: A folder or URL that holds the public downloads by name.
    type: [string, "null"]
    default: null
  spark:
    type: object
    additionalProperties: false
    default: {}
    properties:
      master:
        description: Spark's master URL; null runs Spark inside the job, on the rule's threads.
        type: [string, "null"]
        default: null
      settings:
        description: Spark properties by name.
        type: object
        additionalProperties: {type: [string, integer, boolean, number]}
        default: {}
  literature: &studies
    description: Studies by name.
    type: [object, "null"]
    default: {}
  expression: *studies
  gwas: *studies
  alignment: *studies

description: A file in `unit_tests/`, which `lhp test` runs.
type: object
required: [unit_tests]
properties:
  unit_tests:
    description: The tests.
    type: array
    items:
      type: object
      required: [name, target, expect]
      properties:
        name: {type: string, minLength: 1, description: Names the test in results. No two tests share one.}
        description: {$ref: common#text, description: What the test shows.}
        target: {type: string, minLength: 1, description: The view or table under test.}
        pipeline:
          type: string
          description: The target's pipeline. Needed only if several have a view of its name.
        given:
          description: The rows of each view or table that the test replaces.
          type: array
          default: []
          items:
            $ref: unit_tests#table
            required: [input]
            properties:
              input:
                type: string
                minLength: 1
                description: A view or table upstream of the target. For files, JDBC or Kafka, the view of the load.
              pipeline:
                type: string
                description: The input's pipeline. Needed only if several upstream have a view of its name.
              schema:
                type: string
                x-text: free
                description: Columns and their types, as in `id BIGINT, price DECIMAL(10, 2)`. They win over those that the project gives the input.
        expect:
          $ref: unit_tests#table
          description: The target's rows, in any order. Only the columns that they name are compared.
          properties:
            violations:
              type: object
              description: How many rows break each of these expectations.
              additionalProperties: {type: integer, minimum: 0}
            fails:
              type: string
              description: The expectation, with the action `fail`, that must stop the run.
$defs:
  table:
    type: object
    properties:
      rows:
        description: A list of mappings from column to value, or CSV text with a header. A column that a row leaves out is NULL.
        type: [array, string]
        x-text: raw
        x-advice: Give a list of mappings, or CSV text with a header.
        items: {type: object}
      file: {$ref: common#file, description: A CSV file that holds the rows.}

$schema: https://json-schema.org/draft/2020-12/schema
description: One of the user's tables, an entry of `datasets:`.
type: object
required: [path]
additionalProperties: false
properties:
  path:
    description: The file. A relative path starts from the working folder.
    type: string
    minLength: 1
  label:
    description: The column that holds the class. By default, the last.
    type: [string, integer, "null"]
  group:
    description: >-
      The column whose rows of one value stay on one side of every split. It is no feature. By
      default it is looked for; false says that the rows are independent.
    type: [string, integer, boolean, "null"]
    not: {const: true}
  time:
    description: The column of dates or numbers of which the folds are stretches. It is no feature.
    type: [string, integer, "null"]
  test:
    description: A file of labelled rows that is the test part of every split.
    type: [string, "null"]
    minLength: 1
  predict:
    description: A file of rows for the best method to label.
    type: [string, "null"]
    minLength: 1
  accept_drift:
    description: Take a test file or a file to predict whose columns look unlike the training file's.
    type: boolean
  drop:
    description: Columns to leave out.
    type: array
    # YAML takes a name such as 2024 for a number.
    items: {type: [string, integer]}
  drop_classes:
    description: Classes whose rows are left out.
    type: array
    items: {type: [string, number]}
  categorical:
    description: Columns that hold categories, whatever they look like.
    type: array
    items: {type: [string, integer]}
  numeric:
    description: Columns that hold numbers, whatever they look like.
    type: array
    items: {type: [string, integer]}
  separator:
    description: The one character between the cells of a text file, such as ";"; " " is any run of blanks.
    type: string
    pattern: '^[^"\r\n]$'
    maxLength: 1
  decimal:
    description: The decimal mark. The other one may then group thousands.
    enum: [".", ","]
  encoding:
    description: The encoding of a text or ARFF file, by its name in Python.
    type: string
    minLength: 1
  header:
    description: >-
      The number of the row with the column names, counted from 1; true for the first row below
      any title; false if there is none.
    type: [integer, boolean]
    minimum: 1
  sheet:
    description: The name of a workbook's sheet.
    type: [string, integer]
  missing:
    description: What means "no value" beside an empty cell, in place of the usual marks.
    type: array
    items: {type: [string, number]}
  case_sensitive:
    description: Whether classes and categories that differ only in letter case are different.
    type: boolean

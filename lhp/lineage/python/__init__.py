"""The tables in PySpark code, found by running it on the `values` that its text tells.

The `interpreter` is built in layers: `machine`, `expressions`, `calls` and `statements`. They know
Python's own types from `strings`, `containers` and `library`, and what touches a table from
`spark`. `literals` leads from a table's name back to the code that spells it.
"""

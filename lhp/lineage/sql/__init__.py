"""The tables in SQL.

`forms` keeps like queries from being read twice. `cells` takes a text apart, and `statements`
reads the head of each statement. Each query in it goes through `reader` to `dialect`, `parse` and
`tree`, in that order.
"""

"""Finds, reads and schema-checks the files of a project."""

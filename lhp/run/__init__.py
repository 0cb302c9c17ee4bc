"""Runs generated code on Apache Spark. Imported only by the commands that need it."""

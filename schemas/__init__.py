"""JSON Schemas, written as YAML, for everything that lhp accepts."""

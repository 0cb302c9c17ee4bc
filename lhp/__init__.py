"""A compiler from flowgroup YAML to Lakeflow code. `lhp.compile` is the Python API."""

__version__ = "0.1.0"

"""Table configs in few words."""

import json

CONFIG = "--config pipeline.yaml"


def config(tables, **top):
    """The files of a config. A table is its SQL, or its keys with `sql` or `py` for its logic."""
    layers, files = {}, {}
    for name, given in tables.items():
        layer, key = name.split(".")
        spec = {"sql": given} if isinstance(given, str) else dict(given)
        for kind in spec.keys() & {"sql", "py"}:
            spec = {"logic": f"logic/{layer}/{key}.{kind}", "depends_on": "auto"} | spec
            files[spec["logic"]] = spec.pop(kind)
        layers.setdefault(layer, {"tables": {}})["tables"][key] = {"strategy": "replace"} | spec
    return files | {"pipeline.yaml": top | layers}


def drawn(project, options=CONFIG):
    """The nodes of `lhp graph`, at whichever level."""
    (nodes,) = json.loads(project.run(f"graph --format json {options}").stdout).values()
    return nodes


def parents(project, options=CONFIG):
    return {name: node["depends_on"] for name, node in drawn(project, options).items()}

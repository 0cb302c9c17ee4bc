"""Small flowgroups and data files for tests that run on Spark."""

import json

LANDING = "/Volumes/main/raw/landing"


def land(name, *rows):
    """A JSON file in the volume, for `Workspace.write`."""
    return {f"volumes/main/raw/landing/{name}": "".join(f"{json.dumps(row)}\n" for row in rows)}


def files(target, folder, hints="", format="json", **options):
    """An Auto Loader action."""
    options = options | ({"cloudFiles.schemaHints": hints} if hints else {})
    source = {"type": "cloudfiles", "path": f"{LANDING}/{folder}", "format": format}
    source |= {"options": options} if options else {}
    return {"name": f"load_{target}", "type": "load", "source": source, "target": target}


def transform(target, source, kind="sql", **settings):
    action = {"name": f"make_{target}", "type": "transform", "transform_type": kind}
    return action | {"source": source, "target": target} | settings

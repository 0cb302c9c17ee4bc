"""Makes projects of any size and shape. Lakehouse Plumber accepts them too.

python benchmarks/projects.py FOLDER --shape medallion --flowgroups 3000
"""

import argparse
import re
import textwrap
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

Files = Iterator[tuple[str, str]]

COMMON = {
    "lhp.yaml": "name: bench\n",
    "substitutions/dev.yaml": "dev:\n  catalog: dev\n  landing: /Volumes/dev/raw/in\n",
    "substitutions/prod.yaml": "prod:\n  catalog: prod\n  landing: /Volumes/prod/raw/in\n",
    "databricks.yml": "bundle: {name: bench}\ninclude: [resources/lhp/*.yml]\ntargets: {dev: {}}\n",
    "config/pipeline_config.yaml": 'project_defaults: {catalog: "${catalog}", schema: raw}\n',
    "expectations/keys.yaml": "id IS NOT NULL: {action: drop, name: has_id}\n",
    "presets/raw.yaml": """\
name: raw
defaults:
  write_actions:
    streaming_table:
      table_properties: {quality: raw}
""",
}
TEMPLATE = """\
name: ingest
parameters:
  - {name: table, required: true}
  - {name: columns, default: [id, at]}
actions:
  - name: "load_{{ table }}"
    type: load
    source: {type: cloudfiles, path: "${landing}/{{ table }}", format: json}
    target: "v_{{ table }}"
  - name: "pick_{{ table }}"
    type: transform
    transform_type: sql
    source: "v_{{ table }}"
    target: "v_{{ table }}_picked"
    sql: |
      SELECT {% for c in columns %}trim({{ c }}) AS {{ c | lower }}, {% endfor %}1 AS n
      FROM stream(v_{{ table }})
  - name: "write_{{ table }}"
    type: write
    source: "v_{{ table }}_picked"
    write_target: {type: streaming_table, catalog: "${catalog}", schema: raw, table: "{{ table }}"}
"""


def ingest(pipeline: str, table: str, columns: int = 2) -> tuple[str, str]:
    names = ", ".join(["id", *(f"{table}_{n}" for n in range(columns - 1))])
    text = f"""\
pipeline: {pipeline}
flowgroup: {table}
presets: [raw]
use_template: ingest
template_parameters:
  table: {table}
  columns: [{names}]
"""
    return f"pipelines/{pipeline}/{table}.yaml", text


def refine(pipeline: str, table: str, source: str) -> tuple[str, str]:
    text = f"""\
pipeline: {pipeline}
flowgroup: {table}
actions:
  - name: load_{table}
    type: load
    readMode: stream
    source: {{type: delta, catalog: "${{catalog}}", schema: raw, table: "{source}"}}
    target: v_{table}
  - name: check_{table}
    type: transform
    transform_type: data_quality
    readMode: stream
    source: v_{table}
    target: v_{table}_checked
    expectations_file: expectations/keys.yaml
  - name: write_{table}
    type: write
    source: v_{table}_checked
    write_target:
      type: streaming_table
      catalog: ${{catalog}}
      schema: core
      table: {table}
      mode: cdc
      cdc_config: {{keys: [id], sequence_by: at, scd_type: 2}}
"""
    return f"pipelines/{pipeline}/{table}.yaml", text


def report(pipeline: str, table: str, source: str, steps: int = 1) -> tuple[str, str]:
    """No two of these queries have the same form, so each must be parsed."""
    least = zlib.crc32(table.encode())
    ctes = [f"s0 AS (SELECT * FROM ${{catalog}}.core.{source} WHERE id > {least})"]
    ctes += [
        f"s{n} AS (SELECT id, sum(x) + {n} AS x FROM s{n - 1} JOIN ref.d.k USING (id) GROUP BY id)"
        for n in range(1, steps)
    ]
    body = ",\n        ".join(ctes)
    text = f"""\
pipeline: {pipeline}
flowgroup: {table}
actions:
  - name: write_{table}
    type: write
    write_target:
      type: materialized_view
      catalog: ${{catalog}}
      schema: core
      table: {table}
      sql: |
        WITH {body}
        SELECT id, count(*) AS n FROM s{steps - 1} GROUP BY id
"""
    return f"pipelines/{pipeline}/{table}.yaml", text


def medallion(count: int, per_pipeline: int = 40) -> Files:
    for n in range(count // 3):
        domain = n // per_pipeline
        yield ingest(f"raw_{domain}", f"raw_{n}")
        yield refine(f"core_{domain}", f"core_{n}", f"raw_{n}")
        yield report(f"mart_{domain}", f"mart_{n}", f"core_{n}")


def few_files(count: int) -> Files:
    documents = [text for _, text in medallion(count)]
    for n in range(10):
        yield f"pipelines/part_{n}.yaml", "---\n".join(documents[n::10])


def blueprints(count: int, per_site: int = 30) -> Files:
    flowgroups = (text for _, text in medallion(per_site))
    sited = (re.sub(r"(raw|core|mart)_(\d)", r"\1_%{site}_\2", text) for text in flowgroups)
    listed = "".join("  - " + textwrap.indent(text, "    ").lstrip() for text in sited)
    head = "name: site\nparameters: [{name: site, required: true}]\nflowgroups:\n"
    yield "blueprints/site.yaml", head + re.sub(r"\[id, .*\]", "[id, at]", listed)
    for n in range(count // per_site):
        yield f"pipelines/s{n}.yaml", f"use_blueprint: site\nparameters: {{site: s{n}}}\n"


def errors(count: int) -> Files:
    slips = [("type: write", "tpye: write"), ("source: v_", "source: w_"), ("  table:", "  tabel:")]
    for n, (path, text) in enumerate(medallion(count)):
        yield path, text.replace(*slips[(n + 2) % 3 if n % 3 != 1 else 1])


SHAPES: dict[str, Callable[[int], Files]] = {
    "medallion": medallion,
    "small-pipelines": lambda count: medallion(count, per_pipeline=1),
    "one-pipeline": lambda count: (refine("all", f"t{n}", f"in{n}") for n in range(count)),
    "long-sql": lambda count: (report(f"p{n // 40}", f"t{n}", f"in{n}", 40) for n in range(count)),
    "heavy-templates": lambda count: (ingest(f"p{n // 40}", f"t{n}", 100) for n in range(count)),
    "chain": lambda count: (report(f"p{n // 40}", f"t{n + 1}", f"t{n}") for n in range(count)),
    "few-files": few_files,
    "blueprints": blueprints,
    "errors": errors,
}


def make(root: Path, shape: str, flowgroups: int) -> None:
    files = COMMON | {"templates/ingest.yaml": TEMPLATE} | dict(SHAPES[shape](flowgroups))
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="medallion")
    parser.add_argument("--flowgroups", type=int, default=3000)
    arguments = parser.parse_args()
    make(arguments.folder, arguments.shape, arguments.flowgroups)

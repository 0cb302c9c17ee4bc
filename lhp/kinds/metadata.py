"""Operational metadata: columns that lhp.yaml defines and actions select."""

from __future__ import annotations

import ast
import builtins
import re
from typing import Any

from lhp.codes import actions, expansion, files, shape
from lhp.diagnostics import Problem, suggest
from lhp.expand import python_text
from lhp.kinds.build import Build
from lhp.model import Origin
from lhp.project.site import TextProblem

FUNCTIONS_IMPORT = "from pyspark.sql import functions as F"

BUILT_IN = {
    name: {"expression": expression, "applies_to": ["view"]}
    for name, expression in {
        "_ingestion_timestamp": "F.current_timestamp()",
        "_source_file": "F.input_file_name()",
        "_pipeline_run_id": 'F.lit(spark.conf.get("pipelines.id", "unknown"))',
        "_pipeline_name": 'F.lit("${pipeline_name}")',
        "_flowgroup_name": 'F.lit("${flowgroup_name}")',
    }.items()
}
_IN_SCOPE = ("df", "dp", "spark", "dbutils", "PIPELINE_ID", "FLOWGROUP_ID", *dir(builtins))
_IMPLIED_IMPORTS = re.compile(r"(?<![\w.])(udf|pandas_udf|broadcast|[A-Z][A-Za-z]+Type)\(")


def defined_columns(build: Build) -> dict[str, Any]:
    config = build.context.project.config
    return config.get("operational_metadata", {}).get("columns") or BUILT_IN


def metadata_columns(build: Build, source_table: str = "") -> list[tuple[str, str]]:
    """The name and Python expression of each column to add to the action's result."""
    own = build.spec.get("operational_metadata")
    if own is None and not build.script.draft.metadata:
        return []
    selected = build.script.draft.selected_metadata((own, build.site.at("operational_metadata")))
    defined = defined_columns(build)
    columns = []
    for name in sorted(selected):
        if name not in defined:
            suggestion = suggest(name, defined)
            build.script.found.append(
                actions.UNKNOWN_METADATA(selected[name], name=name, suggestion=suggestion)
            )
        elif not isinstance(column := defined[name], dict) or "applies_to" not in column:
            advice = "A column is added only if it has an `expression` and `applies_to: [view]`."
            build.script.found.append(shape.IGNORED(_origin(build, name), key=name, advice=advice))
        elif "view" in column["applies_to"]:
            columns.append((name, _expression(build, name, column, source_table)))
    return columns


def _origin(build: Build, name: str) -> Origin:
    return build.context.project.origin.at("operational_metadata", "columns", name)


def _expression(build: Build, name: str, column: dict[str, Any], source_table: str) -> str:
    context, draft = build.context, build.script.draft
    text = column["expression"].strip()
    known = {"pipeline_name": draft.pipeline, "flowgroup_name": draft.name}
    known |= {"source_table": source_table} if source_table else {}
    key = ("metadata", name, *known.values()) if "${" in text else ("metadata", name)
    if key not in context.memo:
        origin = _origin(build, name)
        try:
            context.memo[key] = _checked(
                python_text.substitute(text, context.tokens, known), column
            )
        except TextProblem as problem:
            raise problem.at(origin.at("expression")) from None
        if "${secret:" in context.memo[key][0]:
            del context.memo[key]
            raise Problem(expansion.EXPOSED_SECRET(origin.at("expression"), key=name))
    expression, imports, bound, undefined = context.memo[key]
    for word in undefined:
        origin = _origin(build, name).at("expression")
        build.script.found.append(actions.UNDEFINED_NAME(origin, name=word))
    build.script.imports.update(imports)
    for imported in bound:
        build.script.identifier(imported, owner=("import", imported))
    return str(expression)


def _checked(
    expression: str, column: dict[str, Any]
) -> tuple[str, list[str], list[str], list[str]]:
    """The expression, its imports, the names that those bind, and the names that nothing does."""
    tree = python_text.parse(expression)
    if [type(node) for node in tree.body] != [ast.Expr]:
        raise TextProblem(files.BAD_PYTHON, reason="this is not one expression")
    lines = [FUNCTIONS_IMPORT, *column.get("additional_imports", ())]
    for name in _IMPLIED_IMPORTS.findall(expression):
        if not any(name in line for line in lines):
            lines.append(
                f"from pyspark.sql.{'types' if name[0].isupper() else 'functions'} import {name}"
            )
    nodes = [node for line in lines for node in python_text.parse(line.strip()).body]
    if not all(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
        raise TextProblem(files.BAD_PYTHON, reason="additional_imports may hold only imports")
    aliases = [alias for node in nodes for alias in ast.walk(node) if isinstance(alias, ast.alias)]
    bound = [alias.asname or alias.name.partition(".")[0] for alias in aliases]
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    undefined = (
        () if "*" in bound else used.difference(_IN_SCOPE, bound, python_text.bound_names(tree))
    )
    return expression, [ast.unparse(node) for node in nodes], bound, sorted(undefined)

"""Column definitions: schema files as DDL, and the rules of a schema transform."""

from __future__ import annotations

import re
from typing import Any

from lhp import names
from lhp.codes import actions, expansion, shape
from lhp.diagnostics import Problem
from lhp.kinds.build import Build, project_path
from lhp.model import Origin, Record, SecretText
from lhp.project import yaml_reader
from lhp.project.site import Site

_SCHEMA_FILE = re.compile(r"[^\n]+\.(ya?ml|json|(ddl|sql))", re.I)
_COLUMN_RULE = re.compile(
    r"(?P<source>`(?:[^`]|``)+`|[\w$]+) \s* (?:->\s*(?P<target>\w+))? \s* (?::\s*(?P<type>\S.*))?",
    re.X,
)


def ddl(build: Build, text: str, *key: str, comments: bool = False) -> str:
    """DDL, given as such or as the path of a schema file."""
    match = _SCHEMA_FILE.fullmatch(text.strip())
    if not match:
        return text
    context, path = build.context, project_path(text)
    content = context.project.files.text(path, build.site.at(*key))
    if match[2]:
        resolved = context.resolve(content.strip(), "sql", Origin(path, via=build.site.at(*key)))
        if isinstance(resolved, SecretText):
            build.fail(expansion.EXPOSED_SECRET, *key, key=key[-1])
        return str(resolved)
    if known := context.memo.get((path, comments)):
        return str(known)
    warnings = len(build.script.found)
    result = _columns_ddl(build, build.data_file(*key, path=path), comments)
    # Each use must report its own warnings, and look up its own tokens.
    if len(build.script.found) == warnings and "{" not in content:
        context.memo[path, comments] = result
    return result


def named_columns(site: Site, columns: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The columns of a schema file, by their names without backticks."""
    named, seen = {}, set()
    for index, column in enumerate(columns):
        name = column["name"]
        name = names.split(name)[0] if name[0] == name[-1] == "`" else name
        if name.lower() in seen:
            origin = site.at("columns", index, "name")
            raise Problem(expansion.DEFINED_TWICE(origin, what="the column", name=name))
        seen.add(name.lower())
        named[name] = column
    return named


def _columns_ddl(build: Build, site: Site, comments: bool) -> str:
    columns = build.conform(site, "table_schema")["columns"]
    if not columns:
        raise Problem(site.diagnose(shape.MISSING_KEY, key="columns", advice="List the columns."))
    definitions = []
    for index, (name, column) in enumerate(named_columns(site, columns).items()):
        if "type" not in column:
            advice = "Give a Spark SQL type, such as STRING."
            raise Problem(
                site.diagnose(shape.MISSING_KEY, "columns", index, key="type", advice=advice)
            )
        words = [names.quote(name) if name == column["name"] else column["name"], column["type"]]
        if not column["nullable"]:
            words.append("NOT NULL")
        if comments and column.get("comment"):
            words.append(f"COMMENT {sql_string(column['comment'])}")
        definitions.append(" ".join(words))
    return ", ".join(definitions)


def sql_string(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


class ColumnRule(Record, frozen=True):
    source: str
    target: str
    type: str | None


def column_rules(build: Build) -> list[ColumnRule]:
    if "schema_file" in build.spec:
        return _structured_rules(build, build.data_file("schema_file"))
    text, origin = build.spec["schema_inline"], build.site.at("schema_inline")
    if re.search(r"^\s*(columns|column_mapping|type_casting):\s*($|[\[{#])", text, re.M):
        try:
            return _structured_rules(build, Site(yaml_reader.parse(text, origin.file)[0], origin))
        except Problem as problem:
            reason = problem.diagnostics[0].message
            build.fail(
                shape.BAD_VALUE, "schema_inline", key="schema", value="schema_inline", advice=reason
            )
    lines = [(line.strip(), origin.at(line=n)) for n, line in enumerate(text.split("\n"), 1)]
    return _distinct(
        [(_rule(line, at), at) for line, at in lines if line and line[0] != "#"], origin
    )


def _structured_rules(build: Build, site: Site) -> list[ColumnRule]:
    data: dict[str, Any] = build.conform(site, "table_schema#transform")
    if data.get("enforcement", build.spec["enforcement"]) != build.spec["enforcement"]:
        advice = "Set it on the action."
        build.script.found.append(
            site.diagnose(shape.IGNORED, "enforcement", key="enforcement", advice=advice)
        )
    rules = []
    for index, entry in enumerate(data.get("columns", ())):
        at = site.at("columns", index)
        text = entry if isinstance(entry, str) else ", ".join(f"{k}: {v}" for k, v in entry.items())
        if isinstance(entry, dict) and len(entry) != 1:
            raise Problem(actions.BAD_COLUMN_RULE(at, rule=text))
        rules.append((_rule(text.strip(), at), at))
    casts = dict(data.get("type_casting", {}))
    for old, new in data.get("column_mapping", {}).items():
        rules.append((ColumnRule(old, new, casts.pop(new, None)), site.at("column_mapping", old)))
    rules += [
        (ColumnRule(name, name, cast), site.at("type_casting", name))
        for name, cast in casts.items()
    ]
    return _distinct(rules, site.origin)


def _rule(text: str, origin: Origin) -> ColumnRule:
    match = _COLUMN_RULE.fullmatch(re.sub(r"\s+#[^`]*$", "", text))
    if not match:
        raise Problem(actions.BAD_COLUMN_RULE(origin, rule=text))
    (source,) = names.split(match["source"])
    return ColumnRule(source, match["target"] or source, match["type"])


def _distinct(rules: list[tuple[ColumnRule, Origin]], whole: Origin) -> list[ColumnRule]:
    """One rule for each column. A cast may follow the rename that gave the column its name."""
    if not rules:
        raise Problem(shape.MISSING_KEY(whole, key="columns", advice="List the column rules."))
    by_target: dict[str, ColumnRule] = {}
    renamed: set[str] = set()
    for rule, origin in rules:
        earlier = by_target.get(rule.target.lower())
        if earlier and rule.source == rule.target and not earlier.type:
            rule = ColumnRule(earlier.source, earlier.target, rule.type)
        elif earlier or rule.source.lower() in renamed:
            name = rule.target if earlier else rule.source
            raise Problem(expansion.DEFINED_TWICE(origin, what="the column", name=name))
        by_target[rule.target.lower()] = rule
        renamed.add(rule.source.lower())
    return list(by_target.values())

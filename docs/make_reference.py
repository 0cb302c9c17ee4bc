"""Writes docs/reference/ from the schemas, the command line and the diagnostic codes.

Run `python docs/make_reference.py` after changing any of them.
"""

from __future__ import annotations

import inspect
import json
import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import click

from lhp.cli import cli
from lhp.codes import all_rules
from lhp.kinds import TYPE_KEYS
from lhp.project import schemas
from lhp.project.schemas import Schema

FOLDER = Path(__file__).parent / "reference"
NOTICE = "<!-- Made by docs/make_reference.py. Do not edit. -->"

# Any other schema with a description follows these, under its file's name.
FILES = {
    "project": "lhp.yaml",
    "flowgroup": "Flowgroup",
    "flowgroup#list": "List of flowgroups",
    "template": "Template",
    "preset": "Preset",
    "blueprint": "Blueprint",
    "blueprint#instance": "Blueprint instance",
    "substitutions": "Substitutions",
    "pipeline_config": "Pipeline configuration",
    "job_config": "Job configuration",
    "expectations": "Expectations",
    "table_schema": "Schema file",
    "table_schema#transform": "Schema transform file",
}
FAMILIES = {
    "load": "Loads",
    "transform": "Transforms",
    "write": "Writes",
    "sink": "Sinks",
    "test": "Tests",
}
TYPES = {"string": "text", "boolean": "flag", "object": "mapping", "array": "list"}


def pages() -> dict[str, str]:
    made = {"actions": actions(), "files": files(), "commands": commands(), "codes": codes()}
    return {f"{name}.md": "\n\n".join([NOTICE, *parts]) + "\n" for name, parts in made.items()}


def actions() -> Iterator[str]:
    yield "# Actions"
    yield (
        "A list may be written as its only item, and a fixed word in any letter case. "
        "A key with dots is nested. A preset may supply a required key."
    )
    kinds = schemas.action_kinds()
    yield table(
        ("Family", "Chosen by", "Types"),
        (
            (title, chosen_by(family), ", ".join(kind_link(family, k) for k in kinds[family]))
            for family, title in FAMILIES.items()
            if family in kinds
        ),
    )
    common = schemas.load("action#base")
    yield "## Every action"
    yield from keys(common)
    for family in filter(kinds.__contains__, FAMILIES):
        yield f"## {FAMILIES[family]}"
        for kind in kinds[family]:
            schema = schemas.load(f"actions/{family}/{kind}")
            yield f"### {family} {kind}"
            yield f"{schema['description']} Choose it with {chosen_by(family, kind)}."
            yield from keys(schema, without={*rows(common)}, fixed=selectors(family))


def selectors(family: str) -> dict[str, str]:
    """The keys that choose a kind. The last one's value is the kind's name."""
    outer = {"type": "write", "write_target.type": "sink"} if family == "sink" else {"type": family}
    return outer | {".".join(TYPE_KEYS[family]): ""}


def chosen_by(family: str, kind: str = "TYPE") -> str:
    return ", ".join(f"`{key}: {value or kind}`" for key, value in selectors(family).items())


def kind_link(family: str, kind: str) -> str:
    return f"[{kind}](#{family}-{kind})"


def files() -> Iterator[str]:
    yield "# Files"
    yield "A key with dots is nested, `[]` stands for each item of a list, and `*` for any name."
    names = sorted(path.stem for path in Path(schemas.shipped("schemas")).glob("*.yaml"))
    others = [name for name in names if name not in FILES and "description" in schemas.load(name)]
    titles = FILES | {name: name.replace("_", " ").capitalize() for name in others}
    yield " · ".join(f"[{title}](#{anchor(title)})" for title in titles.values())
    for name, title in titles.items():
        schema = schemas.load(name)
        yield f"## {title}"
        passes = " A key without a description is that of Databricks, and reaches the bundle as is."
        yield schema["description"] + (passes if schema.get("x-passes") else "")
        yield from keys(schema)


def keys(schema: Schema, without: Iterable[object] = (), fixed: Iterable[str] = ()) -> list[str]:
    own = [row for row in rows(schema) if row not in without and row[0].strip("`") not in fixed]
    rules = "\n".join(f"- {rule}" for rule in dict.fromkeys(group_rules(schema)))
    return [table(("Key", "Type", "Default", "Description"), own), *filter(None, [rules])]


def children(schema: Schema, path: str) -> Iterator[tuple[str, Schema, bool]]:
    """The path and schema of each key inside, and whether it is required."""
    if "items" in schema:
        yield from children(schema["items"], f"{path}[]")
    prefix = path and f"{path}."
    for key, inner in schema.get("properties", {}).items():
        yield prefix + key, inner, key in schema.get("required", ())
    others = schema.get("additionalProperties")
    if isinstance(others, dict) and ("properties" in others or "description" in others):
        yield f"{prefix}*", others, False


def rows(schema: Schema, path: str = "") -> Iterator[tuple[str, str, str, str]]:
    for key, inner, required in children(schema, path):
        default = f"`{spelt(inner['default'])}`" if "default" in inner else ""
        row = f"`{key}`", type_of(inner), "required" if required else default
        if key == "project_defaults":  # it repeats the keys beside it
            yield *row, f"{inner['description']} It takes the settings above."
        else:
            yield *row, inner.get("description", "")
            yield from rows(inner, key)


def group_rules(schema: Schema, path: str = "") -> Iterator[str]:
    own = schema.get("items", schema)
    for keyword, words in (("x-one-of", "exactly one"), ("x-exclusive", "at most one")):
        for group in own.get(keyword, ()):
            start = f"In `{path}`, set" if path else "Set"
            yield f"{start} {words} of {', '.join(f'`{key}`' for key in group)}."
    for key, inner, _ in children(schema, path):
        yield from group_rules(inner, key)


def type_of(schema: Schema) -> str:
    if "enum" in schema:
        return ", ".join(f"`{spelt(choice)}`" for choice in schema["enum"])
    types = schema.get("type", "any")
    return " or ".join(TYPES.get(t, t) for t in ([types] if isinstance(types, str) else types))


def spelt(value: object) -> str:
    return value if isinstance(value, str) and value else json.dumps(value)


def commands() -> Iterator[str]:
    yield "# Commands"
    everything = list(contexts(click.Context(cli, info_name="lhp")))
    yield table(
        ("Command", "What it does"),
        (
            (f"[`{c.command_path}`](#{anchor(c.command_path)})", c.command.get_short_help_str(200))
            for c in everything[1:]
        ),
    )
    for ctx in everything:
        yield f"## {ctx.command_path}"
        yield f"```text\n{ctx.command_path} {' '.join(ctx.command.collect_usage_pieces(ctx))}\n```"
        for paragraph in inspect.cleandoc(ctx.command.help or "").split("\n\n"):
            is_verbatim = paragraph.startswith("\b\n")
            yield f"```text\n{textwrap.dedent(paragraph[2:])}\n```" if is_verbatim else paragraph
        options = (
            p.get_help_record(ctx) for p in ctx.command.params if isinstance(p, click.Option)
        )
        if described := [(f"`{usage}`", text) for usage, text in filter(None, options)]:
            yield table(("Option", "Description"), described)


def contexts(ctx: click.Context) -> Iterator[click.Context]:
    yield ctx
    if isinstance(group := ctx.command, click.Group):
        for name in group.list_commands(ctx):
            if (command := group.get_command(ctx, name)) and not command.hidden:
                yield from contexts(click.Context(command, ctx, name))


def codes() -> Iterator[str]:
    yield "# Diagnostic codes"
    yield (
        "An error ends a command with exit code 1, and so does a warning under `--strict`. "
        "A doubt about the order of tables is a warning that becomes an error wherever "
        "a job is written or tables are run."
    )
    ordered = sorted(all_rules(), key=lambda rule: (rule.code, rule.title))
    for prefix, rules in groupby(ordered, lambda rule: rule.code.partition("-")[0]):
        yield f"## {prefix}"
        yield table(
            ("Code", "Severity", "Problem", "Help"),
            ((f"`LHP-{r.code}`", r.severity, r.title, fixed_hint(r.hint)) for r in rules),
        )


def fixed_hint(hint: str) -> str:
    """A hint, unless it depends on the case."""
    return "" if re.search(r"\{", hint.replace("{{", "")) else hint.format()


def anchor(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def table(headings: tuple[str, ...], body: Iterable[Iterable[str]]) -> str:
    lines = (headings, ("---",) * len(headings), *body)
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def cell(text: str) -> str:
    """Outside code, Markdown would take `<env>` for a tag and `*` for emphasis."""
    parts = " ".join(text.split()).replace("|", "\\|").split("`")
    parts[::2] = (re.sub(r"[<*]", r"\\\g<0>", part) for part in parts[::2])
    return "`".join(parts)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, page in pages().items():
        (FOLDER / file).write_text(page, encoding="utf-8", newline="\n")

"""The Python file of a flowgroup."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, Template, Undefined
from jinja2.exceptions import UndefinedError

from lhp import __version__
from lhp.emit import literals, markers, snippets
from lhp.graph import order
from lhp.kinds.build import Build, Script
from lhp.model import Call, Code
from lhp.names import MODULES_PACKAGE, canonical
from lhp.project.schemas import shipped


def _statement(indent: int, start: str, /, *args: Any, **kwargs: Any) -> str:
    """A call, such as `df = spark.table(...)`. Keyword arguments without a value are left out."""
    given = {k: v for k, v in kwargs.items() if v is not None and not isinstance(v, Undefined)}
    return literals.layout("", Call(start, args, given), indent)


def _assignment(name: str, value: Any, indent: int = 4) -> str:
    if isinstance(value, Undefined):
        raise UndefinedError(f"the template was given no value for {name}")
    return literals.assignment(name, value, indent)


def _run_sql(query: str) -> str:
    if type(query) is str and "\n" in query.strip():
        return f"query = {literals.block_string(query)}\n    df = spark.sql(query)"
    return _statement(4, "df = spark.sql", query)


@cache
def _environment(use_black: bool) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(shipped("templates")),
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        cache_size=-1,
        bytecode_cache=FileSystemBytecodeCache(pattern=f"lhp-{__version__}-%s.cache"),
    )
    environment.globals.clear()
    environment.filters |= {
        "top": partial(_statement, 0),
        "call": partial(_statement, 4),
        "assign": _assignment,
        "nested": lambda function, *args: Call(function, args),
        "code": Code,
        "run_sql": _run_sql,
        "with_column": partial(snippets.with_column, use_black=use_black),
        "function_body": partial(snippets.function_body, use_black=use_black),
        "formatted": _formatted,
    }
    return environment


def _formatted(statement: str) -> str:
    return statement if literals.fits(statement, literals.WIDTH) else snippets.blackened(statement)


@cache
def template(name: str, use_black: bool = True) -> Template:
    """A file under templates/, with the filters through which values reach Python."""
    found = _environment(use_black).get_template(name)
    found.globals = {}  # an empty ChainMap, which is slow to copy for each render
    return found


def render_action(build: Build, use_black: bool) -> str:
    return template(f"python/{build.template}.py.j2", use_black).render(build.values).strip("\n")


def render_flowgroup(
    script: Script, builds: Sequence[Build], codes: Sequence[str], use_black: bool
) -> str:
    """`codes` has what `render_action` gave for each build."""
    draft = script.draft
    actions = [codes[index] for index in _in_order(builds)]
    code = "".join(actions)
    imports = script.imports | {"from pyspark import pipelines as dp"}
    if ".fromisoformat(" in code and "datetime.date" in code:
        imports.add("import datetime")
    origin = draft.site.origin
    return template("python/flowgroup.py.j2", use_black).render(
        header=markers.header(f"{draft.pipeline}/{draft.name}.py", (origin.via or origin).file),
        imports=_import_block(frozenset(imports)),
        pipeline=draft.pipeline,
        flowgroup=draft.name,
        setup=dict.fromkeys(script.setup),
        escapes_sql=f"{literals.SQL_ESCAPE}(" in code,
        actions=actions,
    )


@cache
def _import_block(imports: frozenset[str]) -> list[str]:
    """The standard library first, then other packages, then the user's modules."""
    groups: list[list[str]] = [[], [], []]
    for statement in sorted(imports, key=lambda line: (line.startswith("from"), line)):
        top = statement.split()[1].partition(".")[0]
        group = 0 if top in sys.stdlib_module_names else 2 if top == MODULES_PACKAGE else 1
        groups[group].append(_formatted(statement))
    return "\n\n".join("\n".join(group) for group in groups if group).split("\n")


def _in_order(builds: Sequence[Build]) -> Iterable[int]:
    """As written, except that a view or table is defined before whatever needs it."""
    makers = {
        canonical(b.output.name): i for i, b in enumerate(builds) if b.output and b.output.creates
    }
    parents = {}
    for index, build in enumerate(builds):
        needed = [read.name for read in build.reads] + ([build.output.name] if build.output else [])
        parents[index] = {makers.get(canonical(name), index) for name in needed} - {index}
    if all(parent < index for index, own in parents.items() for parent in own):
        return parents
    if order.tangles(parents):  # a read of one's own table; order by the views alone
        views = {i for i, build in enumerate(builds) if build.output and not build.output.table}
        parents = {i: own if i not in views else own & views for i, own in parents.items()}
    ordered = [index for stage in order.stages(parents) for index in stage]
    return dict.fromkeys([*ordered, *parents])

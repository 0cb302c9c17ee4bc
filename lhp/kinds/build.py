"""What the function of a kind works with: one action, within one file, within one project."""

from __future__ import annotations

import builtins
import keyword
import re
from functools import cached_property
from hashlib import sha1
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from msgspec import Struct

from lhp import lineage
from lhp.codes import actions, expansion, order, shape
from lhp.codes import sandbox as sandbox_codes
from lhp.diagnostics import Problem, Rule
from lhp.expand.flowgroups import Draft
from lhp.expand.sandbox import Sandbox
from lhp.expand.tokens import OpenTokens, Tokens
from lhp.kinds.statements import is_empty, second_statement
from lhp.model import Action, Diagnostic, KeyPath, Module, Origin, Output, Read, SecretText
from lhp.names import MODULES_PACKAGE
from lhp.project.conform import conform
from lhp.project.layout import Project
from lhp.project.site import Site, TextKind, TextProblem, dig

if TYPE_CHECKING:
    from lhp.expand.jinja import Scope

# Names that generated code uses itself.
_RESERVED = frozenset(
    (
        *keyword.kwlist,
        *dir(builtins),
        *("dp", "spark", "dbutils", "F", "struct", "partial", "datetime", "cloudpickle"),
        *("df", "dfs", "options", "parameters", "query", "reader", "sources", "batch_id"),
        *("column", "columns", "metadata"),
        *(MODULES_PACKAGE, "PIPELINE_ID", "FLOWGROUP_ID", "_sql_text"),
    )
)
# Spark or the bundle fills these in, so a table's name that holds one is unknown to us.
_RUNTIME_VALUE = re.compile(r"\$\{[^{}]*[.:][^{}]*\}")

Queries = dict[bytes, lineage.Lineage]
"""What SQL texts read, by their digests."""


class Context(Struct, dict=True):
    """What all flowgroups of one compilation share."""

    project: Project
    tokens: Tokens
    include_tests: bool = False
    details: bool = False
    sandbox: Sandbox | None = None
    memo: dict[Any, Any] = {}
    """For results that depend only on their key, within this compilation."""
    queries: Queries = {}
    """Those that the cache knows. Most edits leave a file's SQL alone, and then need no parser."""

    @cached_property
    def environments(self) -> list[Context]:
        """For a compilation without an environment, the context of each."""
        each = self.tokens.environments if isinstance(self.tokens, OpenTokens) else ()
        return [Context(self.project, t, self.include_tests, queries=self.queries) for t in each]

    def resolve(self, text: str, kind: TextKind, origin: Origin) -> Any:
        try:
            return self.tokens.resolve(text, kind)
        except TextProblem as problem:
            problem.line = problem.line or int(not origin.path)
            raise problem.at(origin) from None


class Script(Struct):
    """The Python file of one flowgroup, while its actions are built."""

    context: Context
    draft: Draft
    found: list[Diagnostic]
    imports: set[str] = set()
    setup: list[str] = []
    """Statements that run before any dataset is declared."""
    modules: dict[str, Module] = {}
    queries: Queries = {}
    _names: dict[object, str] = {}
    _taken: set[str] = set()

    def identifier(self, wanted: str, owner: object = None) -> str:
        """A Python name that nothing else in the file has. An owner always gets the same one."""
        if owner in self._names:
            return self._names[owner]
        name = wanted
        if not (name.isascii() and name.isidentifier()):
            name = re.sub(r"\W|^(?=\d)", "_", wanted, flags=re.ASCII)
        while name in _RESERVED or name in self._taken:
            name += "_"
        self._taken.add(name)
        if owner is not None:
            self._names[owner] = name
        return name


class Build:
    """The function of a kind reads `spec`, notes what the action reads and produces, and puts
    what its template needs in `values`."""

    def __init__(
        self, kind: str, spec: dict[str, Any], site: Site, script: Script, parameters: Scope | None
    ) -> None:
        self.kind, self.spec, self.site, self.script = kind, spec, site, script
        self.context = script.context
        self.template = kind
        self.values: dict[str, Any] = {}
        self.output: Output | None = None
        self.reads: list[Read] = []
        self.flows: list[str] = []
        self.doubts: list[Diagnostic] = []
        self.side_tables: list[str] = []
        self.extras: dict[str, Any] = {}
        self.streaming: bool | None = None
        self.skips_changes = False
        self._parameters = parameters
        sandbox = self.context.sandbox
        self.sandbox = sandbox if sandbox and script.draft.pipeline in sandbox.pipelines else None
        for index, name in enumerate(spec.get("depends_on", ())):
            self.reads.append(Read(self.own_table(name), "declared", None, ("depends_on", index)))

    def action(self) -> Action:
        draft, spec = self.script.draft, self.spec
        return Action(
            draft.pipeline,
            draft.name,
            spec["name"],
            self.kind,
            self.site.origin,
            self.output,
            tuple(self.reads),
            tuple(self.flows),
            self.streaming,
            self.skips_changes,
            () if "depends_on" in spec else tuple(self.doubts),
            tuple(self.side_tables),
            self.extras,
            spec | {"resolved": self.values} if self.context.details else {},
        )

    def report(self, rule: Rule, *path: str | int, **words: Any) -> None:
        self.script.found.append(self.site.diagnose(rule, *path, **words))

    def fail(self, rule: Rule, *path: str | int, **words: Any) -> NoReturn:
        raise Problem(self.site.diagnose(rule, *path, **words))

    def is_own(self, *key: str) -> bool:
        """Whether the action itself sets a key, and not a preset."""
        return self.site.at(*key).file == self.site.origin.file

    def is_stream(self, default: Literal["stream", "batch"]) -> bool:
        """The read mode, which a load may also give under `source`."""
        own, inner = self.spec.get("readMode"), dig(self.spec, ("source", "readMode"))
        if own and inner and own != inner and not self.site.layers:
            first, second = f"'readMode: {inner}'", f"the action's 'readMode: {own}'"
            self.fail(
                shape.CONFLICT, "source", "readMode", first=first, second=second, advice="Keep one."
            )
        return (own or inner or default) == "stream"

    def rename(self, name: str) -> str | None:
        return self.sandbox.rename(self.script.draft.pipeline, name) if self.sandbox else None

    def own_table(self, name: str) -> str:
        """A table's name as generated code spells it, which a sandbox changes."""
        return self.rename(name) or name

    def own_tables_in(self, sql: str, before: str = "") -> str:
        """SQL with the sandbox's table names. `before` makes a statement of a mere condition."""
        if not self.sandbox:
            return sql
        renamed = lineage.rename_sql(before + sql, self.rename).removeprefix(before)
        return sql.rewritten(renamed) if isinstance(sql, SecretText) else renamed

    def parameters(self, *section: str) -> dict[str, Any]:
        values: dict[str, Any] = dig(self.spec, (*section, "parameters"))
        if self.sandbox:
            values = self.sandbox.rename_values(self.script.draft.pipeline, values)
        return values

    def changes_shared(self, *key: str, what: str) -> None:
        """Refuses, in a sandbox, a setting that changes what others use."""
        if self.sandbox:
            advice = "Leave this pipeline out of the sandbox's profile."
            self.report(sandbox_codes.SHARED_WRITE, *key, what=what, advice=advice)

    def read(
        self, name: str, *key: str | int, streaming: bool | None, role: Literal["source", "table"]
    ) -> str:
        """Notes a read, and gives the name as generated code spells it."""
        name = self.own_table(name)
        self.reads.append(Read(name, role, streaming, key))
        if _RUNTIME_VALUE.search(name):
            self.doubts.append(order.RUNTIME_NAME(self.site.at(*key), expression=name))
        return name

    def read_sources(self, streaming: bool | None) -> list[str]:
        sources = enumerate(self.spec.get("source", ()))
        return [
            self.read(name, "source", i, streaming=streaming, role="source") for i, name in sources
        ]

    def file(self, *key: str) -> tuple[str, Origin]:
        """The text of the file that a key names, and an origin within it."""
        path, use = project_path(dig(self.spec, key)), self.site.at(*key)
        return self.context.project.files.text(path, use), Origin(path, via=use)

    def data_file(self, *key: str, path: str | None = None) -> Site:
        """The YAML or JSON file that a key names."""
        path = project_path(path or dig(self.spec, key))
        data, origin = self.context.project.files.document(path, self.site.at(*key))
        return Site(data, origin, self.context.tokens)

    def conform(self, site: Site, schema: str) -> Any:
        return conform(site, schema, self.script.found)

    def sql(self, *section: str) -> str | None:
        """The query in `sql` or `sql_path` of a section, if any. Its reads are noted."""
        settings = dig(self.spec, section)
        if "sql" in settings:
            key, file, text = (*section, "sql"), "", settings["sql"]
        elif "sql_path" in settings:
            key = (*section, "sql_path")
            text, origin = self.file(*key)
            file = origin.file
            text = self.context.resolve(self._rendered(text, origin).rstrip(), "sql", origin)
            if not isinstance(text, str) or is_empty(text):
                self.fail(actions.EMPTY_SQL, *key, path=file)
        else:
            return None
        if line := second_statement(text):
            self.script.found.append(actions.SEVERAL_STATEMENTS(self._place(key, file, line)))
        for name in self.script.draft.variables:
            if f"%{{{name}}}" in text:
                self.report(expansion.UNFILLED_VARIABLE, *key, name=name)
        return self.query(text, key, file)

    def query(self, text: str, key: KeyPath, file: str = "") -> str:
        """Notes what a query reads, and gives it as generated code holds it."""
        text = self.own_tables_in(text)
        found = self.note_sql(text, key, file)
        self.streaming = None if found.doubts else found.streams
        return text

    def note_sql(self, text: str, key: KeyPath, file: str = "") -> lineage.Lineage:
        digest = sha1(text.encode(errors="surrogatepass")).digest()
        found = self.context.queries.get(digest) or lineage.of_sql(str(text))
        self.script.queries[digest] = found
        self.note(found, key, {"": file})
        return found

    def _rendered(self, text: str, origin: Origin) -> str:
        if self._parameters is None or "{" not in text:
            return text
        from lhp.expand import jinja

        try:
            return (
                str(jinja.compiled(text)(self._parameters) or "") if jinja.has_jinja(text) else text
            )
        except TextProblem as problem:
            problem.line = problem.line or 1
            raise problem.at(origin) from None

    def _place(self, key: KeyPath, file: str, line: int) -> Origin:
        """A line of the file that a key names or, without a file, of the key's own text."""
        if file:
            return Origin(file, line=line, via=self.site.at(*key))
        return self.site.at(*key, line=line)

    def note(self, found: lineage.Lineage, key: KeyPath, files: dict[str, str]) -> None:
        """`files` has the path of each module in the lineage; inline code has an empty one."""

        def origin(module: str, line: int) -> Origin:
            return self._place(key, files[module], line)

        for ref in found.references:
            if "${" in ref.name and _RUNTIME_VALUE.search(ref.name):
                self.doubts.append(
                    order.RUNTIME_NAME(origin(ref.module, ref.line), expression=ref.name)
                )
            elif ref.written:
                self.side_tables.append(ref.name)
            else:
                self.reads.append(
                    Read(ref.name, "code", ref.streaming, key, files[ref.module], ref.line)
                )
        for doubt in found.doubts:
            rule = order.RUNTIME_NAME if doubt.kind == "runtime" else order.UNPARSED
            self.doubts.append(rule(origin(doubt.module, doubt.line), expression=doubt.expression))


def project_path(path: str) -> str:
    return path.strip().replace("\\", "/").removeprefix("./")

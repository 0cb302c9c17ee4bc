"""Users' Python modules, which are copied into a package beside the generated code."""

from __future__ import annotations

import ast
import keyword
import posixpath
from dataclasses import dataclass
from functools import lru_cache

from lhp import lineage
from lhp.codes import actions, sandbox
from lhp.diagnostics import suggest
from lhp.expand import python_text
from lhp.kinds.build import Build, Context
from lhp.model import Code, Module, Origin
from lhp.project.site import TextProblem

PACKAGE = "custom_python_functions"

_parse = lru_cache(maxsize=256)(python_text.parse)


@dataclass(frozen=True)
class Source:
    """A file with its tokens filled in."""

    origin: Origin
    text: str
    tree: ast.Module


@dataclass(frozen=True)
class Used:
    module: str
    """The name under which the generated file knows the module."""
    reference: str
    definition: ast.stmt | None


def use(
    build: Build, key: tuple[str, ...], name_key: tuple[str, ...], entry: lineage.Entry
) -> Used:
    """Copies the module at `key` with its local imports, and notes what `entry` reads in it."""
    text, origin = build.file(*key)
    name, extension = posixpath.splitext(posixpath.basename(origin.file))
    if extension != ".py" or not name.isidentifier() or keyword.iskeyword(name):
        build.fail(actions.BAD_MODULE_NAME, *key, path=origin.file)
    main = read_source(build.context, text, origin)
    defined = definitions(main.tree)
    if entry.name not in defined and "*" not in defined:
        words = {
            "path": origin.file,
            "name": entry.name,
            "suggestion": suggest(entry.name, defined),
        }
        build.fail(actions.MISSING_DEFINITION, *name_key, **words)
    _copy(build, f"{name}.py", *attach(build, key, main, entry))
    alias = build.script.identifier(name, owner=origin.file)
    build.script.imports.add(
        f"from {PACKAGE} import {name}" + (f" as {alias}" if alias != name else "")
    )
    return Used(alias, f"{alias}.{entry.name}", defined.get(entry.name))


def use_data_source(build: Build, section: str, class_key: str) -> str | Code:
    """Registers a custom `DataSource`, and gives its format's name."""
    entry = lineage.Entry(build.spec[section][class_key])
    used = use(build, (section, "module_path"), (section, class_key), entry)
    build.script.imports |= {f"import {PACKAGE}", "from pyspark import cloudpickle"}
    # Executors cannot import the pipeline's files, so the class must travel by value.
    build.script.setup += [
        f"cloudpickle.register_pickle_by_value({PACKAGE})",
        f"spark.dataSource.register({used.reference})",
    ]
    for member in getattr(used.definition, "body", ()):
        if isinstance(member, ast.FunctionDef) and member.name == "name":
            results = [node.value for node in ast.walk(member) if isinstance(node, ast.Return)]
            if len(results) == 1 and isinstance(results[0], ast.Constant):
                return str(results[0].value)
    return Code(f"{used.reference}.name()")


def read_source(context: Context, text: str, origin: Origin) -> Source:
    try:
        text = python_text.substitute(text, context.tokens)
        return Source(origin, text, _parse(text))
    except TextProblem as problem:
        raise problem.at(origin) from None


def attach(
    build: Build, key: tuple[str, ...], main: Source, entry: lineage.Entry | None
) -> tuple[Source, dict[str, Source]]:
    """Notes what the code reads, and copies what it imports. Gives it with those modules."""
    is_inline = bool(main.origin.path)
    folder = posixpath.dirname(main.origin.file)
    helpers = {} if is_inline else _local_imports(build.context, main, folder)
    if build.sandbox:
        main, helpers = _in_sandbox(build, key, main, helpers, entry)
    memo, memo_key = build.context.memo, (main.text, main.origin.file, repr(entry))
    if memo_key not in memo or build.sandbox:
        texts = {name: source.text for name, source in helpers.items()}
        memo[memo_key] = lineage.of_python(main.text, entry, texts)
    files = {name: source.origin.file for name, source in helpers.items()}
    build.note(memo[memo_key], key, files | {"": "" if is_inline else main.origin.file})
    for helper in helpers.values():
        _copy(build, posixpath.relpath(helper.origin.file, folder or "."), helper, helpers)
    return main, helpers


def _in_sandbox(
    build: Build,
    key: tuple[str, ...],
    main: Source,
    helpers: dict[str, Source],
    entry: lineage.Entry | None,
) -> tuple[Source, dict[str, Source]]:
    texts = {name: source.text for name, source in helpers.items()}
    renamed = lineage.rename_python(main.text, entry, texts, build.rename)
    for doubt in renamed.doubts:
        if build.kind.startswith("sink/"):
            build.changes_shared(*key, what=f"the table in `{doubt.expression}`")
        else:
            build.report(sandbox.SHARED_READ, *key, table=f"`{doubt.expression}`")
    sources = {
        name: Source(source.origin, text, _parse(text))
        for name, source in (helpers | {"": main}).items()
        for text in [renamed.modules[name] if name else renamed.text]
    }
    return sources.pop(""), sources


def _local_imports(context: Context, main: Source, folder: str) -> dict[str, Source]:
    """The modules and whole packages in `folder` that `main` needs, by dotted name."""
    files = context.project.files
    helpers: dict[str, Source] = {}
    seen = {posixpath.basename(main.origin.file).removesuffix(".py")}
    pending = [(main, 1)]
    while pending:
        source, depth = pending.pop()
        for top in sorted(_imported(source.tree, depth) - seen):
            seen.add(top)
            base = posixpath.join(folder, top)
            is_module = files.exists(f"{base}.py") and not files.exists(f"{base}/__init__.py")
            for path in [f"{base}.py"] if is_module else files.walk(base, (".py",)):
                place = posixpath.relpath(path, folder or ".")
                name = place.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                origin = Origin(path, via=main.origin.via)
                helpers[name] = read_source(context, files.text(path, origin.via), origin)
                pending.append((helpers[name], place.count("/") + 1))
    return helpers


@lru_cache(maxsize=256)
def _imported(tree: ast.Module, depth: int) -> frozenset[str]:
    """The first part of each import that may be local. `depth` dots lead to the import root."""
    found: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level in (0, depth):
            found += [node.module] if node.module else [alias.name for alias in node.names]
        elif isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
    return frozenset(name.partition(".")[0] for name in found)


def relocated(context: Context, source: Source, helpers: dict[str, Source]) -> tuple[str, bool]:
    """The code as it runs from the package, and whether it looks up secrets."""
    local = {name.partition(".")[0] for name in helpers}
    try:
        nodes = ast.walk(source.tree) if local else ()
        edits = [
            (n, moved) for n in nodes if isinstance(n, ast.stmt) and (moved := _moved(n, local))
        ]
        text = python_text.edited(source.text, edits)
        with_lookups = python_text.look_up_secrets(text, context.tokens)
    except TextProblem as problem:
        raise problem.at(source.origin) from None
    return with_lookups, with_lookups != text


def _copy(build: Build, place: str, source: Source, helpers: dict[str, Source]) -> None:
    text, has_secrets = relocated(build.context, source, helpers)
    if has_secrets:
        text = python_text.with_import(text, python_text.DBUTILS_IMPORT)
    build.script.modules[source.origin.file] = Module(f"{PACKAGE}/{place}", text, source.origin)


def _moved(node: ast.stmt, local: set[str]) -> str | None:
    if isinstance(node, ast.ImportFrom):
        if not node.level and (node.module or "").partition(".")[0] in local:
            return ast.unparse(ast.ImportFrom(f"{PACKAGE}.{node.module}", node.names, 0))
    elif isinstance(node, ast.Import) and any(
        a.name.partition(".")[0] in local for a in node.names
    ):
        statements = []
        for alias in node.names:
            if alias.name.partition(".")[0] not in local:
                statements.append(f"import {ast.unparse(alias)}")
            elif "." in alias.name and not alias.asname:
                raise TextProblem(actions.DOTTED_IMPORT, node.lineno, name=alias.name)
            else:
                statements.append(f"import {PACKAGE}.{alias.name} as {alias.asname or alias.name}")
        return "; ".join(statements)
    return None


@lru_cache(maxsize=256)
def definitions(tree: ast.Module) -> dict[str, ast.stmt | None]:
    """The names that a module binds at its top level."""
    defined: dict[str, ast.stmt | None] = {}
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.setdefault(node.name, node)
        elif isinstance(node, ast.alias):
            defined.setdefault(node.asname or node.name, None)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.setdefault(node.id, None)
        else:
            pending += ast.iter_child_nodes(node)
    return defined

"""Users' Python modules, which are copied into a package beside the generated code."""

from __future__ import annotations

import ast
import keyword
import posixpath
from functools import lru_cache

from lhp import lineage
from lhp.codes import actions, sandbox
from lhp.diagnostics import Problem, suggest
from lhp.expand import python_text
from lhp.kinds import imports
from lhp.kinds.build import Build, Context
from lhp.model import Code, Module, Origin, Record
from lhp.names import MODULES_PACKAGE
from lhp.project.site import TextProblem

_parse = lru_cache(maxsize=256)(python_text.parse)


class Source(Record, frozen=True):
    """A file with its tokens filled in."""

    origin: Origin
    text: str
    tree: ast.Module

    def check(self, function: str = "") -> None:
        try:
            python_text.check(self.tree, function)
        except TextProblem as problem:
            raise problem.at(self.origin) from None


class Used(Record, frozen=True):
    module: str
    """The name under which the generated file knows the module."""
    reference: str
    definition: ast.stmt | None


def use(
    build: Build, key: tuple[str, ...], name_key: tuple[str, ...], entry: lineage.Entry
) -> Used:
    """Copies the module at `key` with its local imports, and notes what `entry` reads in it."""
    text, origin = build.file(*key)
    name, main = entry_module(build.context, text, origin, entry.name, build.site.at(*name_key))
    _copy(build, f"{name}.py", *attach(build, key, main, entry))
    alias = build.script.identifier(name, owner=origin.file)
    build.script.imports.add(
        f"from {MODULES_PACKAGE} import {name}" + (f" as {alias}" if alias != name else "")
    )
    definition = definitions(main.tree).get(entry.name)
    if isinstance(definition, ast.FunctionDef) and not _accepts(definition, entry):
        here = origin.at(line=definition.lineno)
        build.script.found.append(actions.BAD_SIGNATURE(here, name=entry.name))
    return Used(alias, f"{alias}.{entry.name}", definition)


def _accepts(function: ast.FunctionDef, entry: lineage.Entry) -> bool:
    """Whether the positional arguments fit. A decorator may change the signature."""
    own = function.args
    places = [argument.arg for argument in (*own.posonlyargs, *own.args)]
    unfilled = set(places[len(entry.args) : len(places) - len(own.defaults)]) - set(entry.kwargs)
    has_room = own.vararg or len(entry.args) <= len(places)
    return bool(function.decorator_list or (has_room and not unfilled))


def entry_module(
    context: Context, text: str, origin: Origin, entry: str, named_at: Origin
) -> tuple[str, Source]:
    """The name and source of a module that Python can import, and that defines `entry`."""
    name, extension = posixpath.splitext(posixpath.basename(origin.file))
    if extension != ".py" or not name.isidentifier() or keyword.iskeyword(name):
        raise Problem(actions.BAD_MODULE_NAME(origin.via, path=origin.file))
    source = read_source(context, text, origin)
    defined = definitions(source.tree)
    if entry not in defined and "*" not in defined:
        words = {"path": origin.file, "name": entry, "suggestion": suggest(entry, defined)}
        raise Problem(actions.MISSING_DEFINITION(named_at, (), **words))
    return name, source


def use_data_source(build: Build, section: str, class_key: str) -> str | Code:
    """Registers a custom `DataSource`, and gives its format's name."""
    entry = lineage.Entry(build.spec[section][class_key])
    used = use(build, (section, "module_path"), (section, class_key), entry)
    build.script.imports |= {f"import {MODULES_PACKAGE}", "from pyspark import cloudpickle"}
    # Executors cannot import the pipeline's files, so the class must travel by value.
    build.script.setup += [
        f"cloudpickle.register_pickle_by_value({MODULES_PACKAGE})",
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
    if not is_inline:
        copied = {
            name.partition(".")[0] for name in (*helpers, posixpath.basename(main.origin.file))
        }
        for node in imports.lost(main.tree, copied, build.context.project.files):
            words = {"statement": ast.unparse(node), "folder": f"{folder or '.'}/"}
            build.script.found.append(
                actions.LOST_IMPORT(main.origin.at(line=node.lineno), (), **words)
            )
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
        for top in sorted(imports.first_parts(source.tree, depth) - seen):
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


def relocated(
    context: Context, source: Source, helpers: dict[str, Source], leaves_package: bool = False
) -> tuple[str, bool]:
    """The code as it runs once its helpers are in the package, and whether it looks up secrets."""
    local = {name.partition(".")[0] for name in helpers}
    try:
        nodes = imports.statements(source.tree)
        edits = [(n, new) for n in nodes if (new := imports.moved(n, local, leaves_package))]
        text = python_text.edited(source.text, edits)
        with_lookups = python_text.look_up_secrets(text, context.tokens)
    except TextProblem as problem:
        raise problem.at(source.origin) from None
    return with_lookups, with_lookups != text


def as_module(context: Context, source: Source, helpers: dict[str, Source]) -> str:
    """The text of a module's copy."""
    source.check()
    text, has_secrets = relocated(context, source, helpers)
    return python_text.with_import(text, python_text.DBUTILS_IMPORT) if has_secrets else text


def _copy(build: Build, place: str, source: Source, helpers: dict[str, Source]) -> None:
    text = as_module(build.context, source, helpers)
    build.script.modules[source.origin.file] = Module(
        f"{MODULES_PACKAGE}/{place}", text, source.origin
    )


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

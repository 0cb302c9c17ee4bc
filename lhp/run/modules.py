"""Executes generated code, and the users' modules that it imports, for one task.

Each task has its own copy of them all, under a package name of its own. So tasks can run side by
side, each with its own `spark`, and pipelines can have different modules of one name.
"""

from __future__ import annotations

import builtins
import sys
import uuid
from collections.abc import Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

from pyspark import cloudpickle

from lhp.model import Flowgroup, Module
from lhp.names import MODULES_PACKAGE
from lhp.run.access import GENERATED


class Modules(Loader):
    def __init__(self, names: Mapping[str, Any], stand_ins: Mapping[str, Any]) -> None:
        """Code sees `names` without an import, and each of `stand_ins` as that module."""
        self._builtins = vars(builtins) | {**names, "__import__": self._import}
        self._stand_ins, self._package = stand_ins, f"_lhp_{uuid.uuid4().hex}"
        self._sources: dict[str, Module] = {}
        self._done: set[tuple[str, str]] = set()

    def __enter__(self) -> Modules:
        _FINDER.packages[self._package] = self
        return self

    def __exit__(self, *error: object) -> None:
        del _FINDER.packages[self._package]
        for name in [name for name in list(sys.modules) if name.startswith(self._package)]:
            if (module := sys.modules.pop(name)).__name__ == self._package:
                cloudpickle.unregister_pickle_by_value(module)  # type: ignore[no-untyped-call]

    def __reduce__(self) -> tuple[Any, ...]:
        """A module that goes to Spark's workers leaves its loader behind."""
        return object, ()

    @property
    def files(self) -> set[str]:
        return {module.origin.file for module in self._sources.values()}

    def execute(self, flowgroup: Flowgroup) -> None:
        if (flowgroup.pipeline, flowgroup.name) not in self._done:
            self._done.add((flowgroup.pipeline, flowgroup.name))
            for module in flowgroup.modules:
                path = module.path.removeprefix(MODULES_PACKAGE).removesuffix(".py")
                name = path.removesuffix("/__init__").replace("/", ".")
                self._sources[self._package + name] = module
            scope = {"__name__": f"{self._package}_main", "__builtins__": self._builtins}
            exec(compile(flowgroup.code, GENERATED, "exec", dont_inherit=True), scope)

    def find_spec(self, name: str) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in self._sources)
        exists = is_package or name in self._sources
        return ModuleSpec(name, self, is_package=is_package) if exists else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        if module.__name__ == self._package:
            # Spark's workers cannot import it, and so get its functions by value.
            cloudpickle.register_pickle_by_value(module)  # type: ignore[no-untyped-call]
        if source := self._sources.get(module.__name__):
            module.__file__ = source.origin.file
            exec(compile(source.text, source.origin.file, "exec", dont_inherit=True), vars(module))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        top, dot, rest = name.partition(".")
        if top == MODULES_PACKAGE and not level:
            name = self._package + dot + rest
        if level or not any(known.partition(".")[0] == top for known in self._stand_ins):
            return __import__(name, globals, locals, fromlist or (), level)
        if not any(f"{known}.".startswith(f"{name}.") for known in self._stand_ins):
            module = __import__(name, globals, locals, fromlist or (), level)
            if fromlist:
                return module
        return self._stand_in(name if fromlist else top, fromlist or ())

    def _stand_in(self, name: str, fromlist: Sequence[str] = ()) -> Any:
        """The stand-in of this name, or a package with those below it in place of its own."""
        if name in self._stand_ins:
            return self._stand_ins[name]
        below = (
            known[len(name) + 1 :] for known in self._stand_ins if known.startswith(f"{name}.")
        )
        own = {part: self._stand_in(f"{name}.{part}") for part in {b.split(".")[0] for b in below}}
        try:
            real = vars(__import__(name, fromlist=["__name__", *(set(fromlist) - own.keys())]))
        except ImportError:
            real = {}
        return SimpleNamespace(**real | own)


class _Finder(MetaPathFinder):
    """One for all tasks, since another thread may be going through `sys.meta_path`."""

    def __init__(self) -> None:
        self.packages: dict[str, Modules] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        modules = self.packages.get(name.partition(".")[0])
        return modules.find_spec(name) if modules else None


sys.meta_path.append(_FINDER := _Finder())

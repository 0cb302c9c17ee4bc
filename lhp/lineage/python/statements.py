"""Statements. Where a condition is unknown both sides run, and their variables are joined."""

from __future__ import annotations

import ast
from dataclasses import replace

from lhp.lineage.python import containers, spark
from lhp.lineage.python.calls import Calls
from lhp.lineage.python.machine import Variables
from lhp.lineage.python.spark import Call
from lhp.lineage.python.values import (
    Class,
    Frame,
    Function,
    Instance,
    Items,
    Later,
    Opaque,
    Pairs,
    Partial,
    Value,
    as_text,
    either,
    items_of,
    options,
)

_KINDS = {"cached_property": "property"} | {
    kind: kind for kind in ("property", "staticmethod", "classmethod")
}


class Statements(Calls):
    def block(self, body: list[ast.stmt], frame: Frame) -> bool:
        for index, node in enumerate(body):
            if not self.statement(node, frame):
                self.skipped(body[index + 1 :], frame)
                return False
        return True

    def statement(self, node: ast.stmt, frame: Frame) -> bool:
        self.step()
        self.position = (frame.module, node.lineno)
        match node:
            case ast.Assign():
                value = self.value(node.value, frame)
                for target in node.targets:
                    self.assign(target, value, frame)
            case ast.AnnAssign():
                if node.value:
                    self.assign(node.target, self.value(node.value, frame), frame)
            case ast.AugAssign():
                self.augment(node, frame)
            case ast.If():
                return self.condition(node, frame)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self.loop(node, frame)
            case ast.Try() | ast.TryStar():
                return self.attempt(node, frame)
            case ast.Match():
                return self.cases(node, frame)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    value = self.value(item.context_expr, frame)
                    if item.optional_vars:
                        entered = either(value.values) if isinstance(value, Items) else value
                        self.assign(item.optional_vars, entered, frame)
                # A context manager may swallow what its body raises.
                return self.block(node.body, frame) or isinstance(node.body[-1], ast.Raise)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.set(node.name, self.decorated(node, frame), frame)
            case ast.ClassDef():
                self.set(node.name, self.define_class(node, frame), frame)
            case ast.Import() | ast.ImportFrom():
                self.imports(node, frame)
            case ast.Global() | ast.Nonlocal():
                for name in node.names:
                    holder = frame.lookup(name) if isinstance(node, ast.Nonlocal) else None
                    frame.outer[name] = holder or frame.top
            case ast.Delete():
                for target in node.targets:
                    owner = isinstance(target, ast.Subscript) and self.value(target.value, frame)
                    if isinstance(owner, Items | Pairs):
                        owner.exact = False
            case ast.Return():
                frame.results.append(node.value and self.value(node.value, frame))
                return False
            case ast.Break() | ast.Continue():
                if frame.loops:
                    frame.loops[-1][isinstance(node, ast.Continue)].append(dict(frame.variables))
                return False
            case _:
                self.children(node, frame)
        return not isinstance(node, ast.Raise)

    def set(self, name: str, value: Value, frame: Frame) -> None:
        holder = frame.outer.get(name, frame)
        if holder is not frame:
            self.changes += 1
            value = either((holder.variables.get(name, value), value))
        holder.variables[name] = value

    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None:
        if isinstance(target, ast.Name):
            self.set(target.id, value, frame)
        elif isinstance(target, ast.Tuple | ast.List):
            rows = [_unpacked(option, target.elts) for option in options(value)]
            for index, element in enumerate(target.elts):
                self.assign(element, either(row[index] for row in rows), frame)
        elif isinstance(target, ast.Starred):
            self.assign(target.value, value, frame)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            owners = options(self.value(target.value, frame))
            if isinstance(target, ast.Attribute):
                key = target.attr
            else:
                key = self.value(target.slice, frame)
            for owner in owners:
                self.store(owner, key, value, len(owners) == 1)

    def store(self, owner: Value, key: Value, value: Value, is_only: bool) -> None:
        if isinstance(owner, Pairs) and not isinstance(key, slice):
            containers.store(owner, key, value, self.is_certain(owner) and is_only)
        elif isinstance(owner, Items):
            containers.extend(owner, value if isinstance(key, slice) else Items([value]), False)
        elif isinstance(owner, Instance | Class | Frame) and isinstance(key, str):
            held = owner.variables if isinstance(owner, Frame) else owner.attributes
            if not (isinstance(owner, Instance) and self.is_certain(owner) and is_only):
                shared = owner.kind.members() if isinstance(owner, Instance) else {}
                value = either(((shared | held).get(key, value), value))
            held[key] = value
        else:
            self.escape([value])

    def augment(self, node: ast.AugAssign, frame: Frame) -> None:
        old, new = self.value(node.target, frame), self.value(node.value, frame)
        if isinstance(old, Items) and isinstance(node.op, ast.Add | ast.BitOr):
            containers.extend(old, new, self.is_certain(old))
        elif isinstance(old, Pairs):
            containers.update(old, new, self.is_certain(old))
        else:
            self.assign(node.target, self.operate(node.op, old, new), frame)

    def paths(self, bodies: list[list[ast.stmt]], frame: Frame) -> bool:
        """Runs bodies of which any one may be taken."""
        before, ends = frame.variables, []
        for body in bodies:
            frame.variables = dict(before)
            with self.maybe():
                if self.block(body, frame):
                    ends.append(frame.variables)
        if len(ends) < len(bodies) and (frame.results or frame.loops):
            # Some path has left, so what follows may not run.
            self.branch = object()
        frame.variables = self.join(ends or [before])
        return bool(ends)

    def condition(self, node: ast.If, frame: Frame) -> bool:
        bodies = []
        while (answer := self.test(node.test, frame)) is not True:
            if answer is None:
                bodies.append(node.body)
            elif "__name__" not in ast.unparse(node.test):
                self.skipped(node.body, frame)
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
        self.skipped(node.orelse if answer else (), frame)
        bodies.append(node.body if answer else node.orelse)
        return self.paths(bodies, frame) if bodies[1:] else self.block(bodies[0], frame)

    def cases(self, node: ast.Match, frame: Frame) -> bool:
        self.value(node.subject, frame)
        for case in node.cases:
            for pattern in ast.walk(case.pattern):
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    self.set(name, Opaque(name), frame)
            self.children(case, frame)
        last = node.cases[-1]
        is_total = isinstance(last.pattern, ast.MatchAs) and last.pattern.pattern is None
        is_total &= last.guard is None
        return self.paths([case.body for case in node.cases] + [[]] * (not is_total), frame)

    def attempt(self, node: ast.Try | ast.TryStar, frame: Frame) -> bool:
        states, ends = [dict(frame.variables)], []
        with self.maybe():
            for statement in node.body:
                if not (completes := self.statement(statement, frame)):
                    break
                states.append(dict(frame.variables))
            if completes and self.block(node.orelse, frame):
                ends.append(frame.variables)
        frame.variables = self.join(states)
        for handler in node.handlers:
            if handler.name:
                self.set(handler.name, Opaque(handler.name), frame)
        if node.handlers and self.paths([handler.body for handler in node.handlers], frame):
            ends.append(frame.variables)
        frame.variables = self.join(ends or states)
        return self.block(node.finalbody, frame) and bool(ends)

    def loop(self, node: ast.For | ast.AsyncFor | ast.While, frame: Frame) -> bool:
        if isinstance(node, ast.While):
            items = Items([None], exact=False)
        else:
            items = items_of(self.value(node.iter, frame))
        rounds = self.rounds(items)
        is_exact = items.exact and len(rounds) == len(items.values)
        exits: list[Variables] = []
        looped, branch = set(self.looped), self.branch
        if is_exact:
            ends = all(self.round(node, value, frame, exits) for value in rounds)
            self.branch = self.branch if exits or frame.results else branch
        else:
            ends, self.repeats = True, self.repeats + 1
            # The second pass sees what one round leaves to the next.
            for value in rounds * (2 if self.repeats < 4 else 1):
                before = dict(frame.variables)
                with self.maybe():
                    is_reached = self.round(node, value, frame, exits)
                frame.variables = self.join([before, frame.variables] if is_reached else [before])
            self.repeats -= 1
        self.looped = looped
        if ends and self.block(node.orelse, frame):
            exits.append(frame.variables)
        frame.variables = self.join(exits or [frame.variables])
        return bool(exits)

    def round(
        self,
        node: ast.For | ast.AsyncFor | ast.While,
        value: Value,
        frame: Frame,
        exits: list[Variables],
    ) -> bool:
        if isinstance(node, ast.While):
            self.value(node.test, frame)
        else:
            self.looped |= {n.id for n in ast.walk(node.target) if isinstance(n, ast.Name)}
            self.assign(node.target, value, frame)
        ends: list[Variables] = []
        frame.loops.append((exits, ends))
        if self.block(node.body, frame):
            ends.append(frame.variables)
        frame.loops.pop()
        frame.variables = self.join(ends or [frame.variables])
        return bool(ends)

    def define(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, frame: Frame
    ) -> Function:
        signature = node.args
        positional = [*signature.posonlyargs, *signature.args]
        pairs = [
            *zip(reversed(positional), reversed(signature.defaults), strict=False),
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ]
        defaults = {each.arg: self.value(default, frame) for each, default in pairs if default}
        function = Function(node, frame, defaults)
        if frame.loops:
            function.rounds = dict(frame.variables)
        self.defined.append(function)
        return function

    def decorated(self, node: ast.FunctionDef | ast.AsyncFunctionDef, frame: Frame) -> Value:
        function = self.define(node, frame)
        result: Value = function
        for expression in reversed(node.decorator_list):
            decorator = self.value(expression, frame)
            if isinstance(decorator, Function | Partial):
                wrapper = self.call(decorator, Call(expression, frame.module, [result], {}), frame)
                result = wrapper if isinstance(wrapper, Function) else result
            elif isinstance(decorator, Opaque):
                function.kind = _KINDS.get(decorator.path.rpartition(".")[2], function.kind)
                self.dataset(decorator, function, node.name)
        return result

    def dataset(self, decorator: Opaque, function: Function, name: str) -> None:
        """A pipeline calls its datasets' functions without arguments."""
        kind, given = spark.pipeline_function(decorator), None
        if decorator.role == "dataset":
            kind, given = decorator.detail
        if kind:
            self.escaped[Later(function, keeps_defaults=True)] = None
        if kind in ("view", "temporary_view"):
            self.ledger.add_view(as_text(given or name), declared=True)

    def define_class(self, node: ast.ClassDef, frame: Frame) -> Class:
        for decorator in node.decorator_list:
            self.value(decorator, frame)
        bases = [self.value(base, frame) for base in node.bases]
        annotated = (n.target for n in node.body if isinstance(n, ast.AnnAssign))
        fields = [target.id for target in annotated if isinstance(target, ast.Name)]
        body, first = Frame(frame.module, frame), len(self.defined)
        self.block(node.body, body)
        kind = Class(node.name, [b for b in bases if isinstance(b, Class)], body.variables, fields)
        for function in self.defined[first:]:
            if isinstance(function, Function) and function.frame is body:
                function.frame, function.owner = frame, kind
        self.defined.append(kind)
        return kind

    def imports(self, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                module, root = self.module(alias.name), alias.name.partition(".")[0]
                self.set(alias.asname or root, module if alias.asname else self.module(root), frame)
            return
        parts = [node.module] if node.module else []
        if node.level:
            is_package = any(name.startswith(f"{frame.module}.") for name in self.texts)
            package = frame.module.split(".")
            parts[:0] = filter(None, package[: max(0, len(package) - node.level + is_package)])
        module = self.module(".".join(parts)) if parts else None
        for alias in node.names:
            if alias.name == "*":
                self.import_all(module, frame)
                continue
            if module is None:
                value = self.module(alias.name)
            else:
                value = self.attribute(module, alias.name, ast.Constant(None), frame)
            if getattr(value, "role", "") in ("reader", "writer"):
                value = replace(value, role="")  # A library's `read` is not Spark's.
            self.set(alias.asname or alias.name, value, frame)

    def import_all(self, module: Value, frame: Frame) -> None:
        if isinstance(module, Frame):
            frame.variables |= {k: v for k, v in module.variables.items() if k[0] != "_"}
        elif not getattr(module, "path", "").startswith(("pyspark", "delta", "typing")):
            for name, value in frame.variables.items():
                if isinstance(value, str) and name[0] != "_":
                    frame.variables[name] = either((value, Opaque(name)))


def _unpacked(value: Value, targets: list[ast.expr]) -> list[Value]:
    items = items_of(value)
    values = items.values
    star = next((i for i, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    if items.exact and star is None and len(values) == len(targets):
        return values
    if items.exact and star is not None and len(values) >= len(targets) - 1:
        end = len(values) - (len(targets) - star - 1)
        return [*values[:star], Items(values[star:end]), *values[end:]]
    rest = Items(list(values), exact=False)
    return [rest if index == star else either(values) for index in range(len(targets))]

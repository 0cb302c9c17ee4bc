"""Attributes, and calls of the user's functions and classes."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from lhp.lineage.python import containers, library, spark, strings
from lhp.lineage.python.expressions import Expressions
from lhp.lineage.python.spark import Call
from lhp.lineage.python.values import (
    Class,
    Either,
    Frame,
    Function,
    Instance,
    Items,
    Later,
    Method,
    Opaque,
    Pairs,
    Partial,
    Super,
    Value,
    either,
    is_known,
    is_plain,
    items_of,
    options,
    spread,
)

MAX_CALL_DEPTH = 40

_HARMLESS = frozenset((*sys.stdlib_module_names, *dir(builtins), "pyspark", "delta", "dlt", "dp"))


class Calls(Expressions):
    def attribute(self, owner: Value, name: str, node: ast.expr, frame: Frame) -> Value:
        match owner:
            case Opaque():
                return spark.attribute(owner, name)
            case Either():
                known = (option for option in owner.options if option is not None)
                return either([self.attribute(option, name, node, frame) for option in known])
            case Frame():
                if name in owner.variables:
                    return spark.named(name, owner.variables[name])
                inner = self.module(f"{owner.module}.{name}")
                return inner if isinstance(inner, Frame) else spark.named(name, Opaque(name))
            case Instance() if name in owner.attributes:
                return spark.named(name, owner.attributes[name])
            case Instance() | Class():
                kind = owner.kind if isinstance(owner, Instance) else owner
                member = kind.members().get(name, spark.parameter(name))
                return spark.named(name, self.bound(member, owner, node, frame))
            case Super():
                members = Class("", owner.kind.bases, {}, []).members()
                return self.bound(members.get(name, Opaque(name)), owner.receiver, node, frame)
            case _ if name == "value" and is_plain(owner):
                return owner  # Of a member of an enumeration.
            case str() | Items() | Pairs():
                return Method(owner, name)
        return spark.attribute(Opaque(), name)

    def bound(self, member: Value, owner: Instance | Class, node: ast.expr, frame: Frame) -> Value:
        if not isinstance(member, Function) or member.kind == "staticmethod":
            return member
        if member.kind == "classmethod":
            return Partial(member, [owner.kind if isinstance(owner, Instance) else owner])
        if isinstance(owner, Class):
            return member
        if member.kind == "property":
            return self.enter(member, Call(node, frame.module, [owner], {}))
        return Partial(member, [owner])

    def call(self, callee: Value, call: Call, frame: Frame) -> Value:
        match callee:
            case Opaque():
                return self.outside(callee, call, frame)
            case Function():
                return self.enter(callee, call)
            case Partial():
                args, kwargs = callee.args + call.args, callee.kwargs | call.kwargs
                return self.call(callee.function, replace(call, args=args, kwargs=kwargs), frame)
            case Method():
                return self.method(callee, call)
            case Class():
                return self.instantiate(callee, call)
            case Instance():
                return self.call(self.attribute(callee, "__call__", call.node, frame), call, frame)
            case Either():
                with self.maybe():
                    return either([self.call(option, call, frame) for option in callee.options])
        return Opaque()

    def method(self, method: Method, call: Call) -> Value:
        receiver, name = method.receiver, method.name
        if isinstance(receiver, str):
            self.step(len(receiver) // 200)
            return strings.str_method(receiver, name, call.args, call.kwargs)
        is_look = name in ("get", "items", "keys", "values", "copy", "index", "count")
        certain = is_look or self.is_certain(receiver)
        if isinstance(receiver, Items):
            self.step(len(receiver.values) // 50)
            return containers.list_method(receiver, name, call.args, certain)
        self.step(len(receiver.entries) // 10)
        return containers.dict_method(receiver, name, call.args, call.kwargs, certain)

    def enter(self, function: Function, call: Call, later: bool = False) -> Value:
        """`later` is for a call by code that we do not see, after its loop has moved on."""
        earlier = [given for each, given in self.stack if each is function]
        if len(earlier) > 3:
            return Opaque()
        if len(self.stack) > MAX_CALL_DEPTH:
            raise RecursionError
        if len(earlier) == 3:
            call = _widened(call, earlier[-1])
        receiver = call.args[0] if function.owner and call.args else None
        kind = receiver.kind if isinstance(receiver, Instance) else function.owner
        self.called.add((function, kind))
        parent = function.frame
        if later and function.rounds:
            parent = Frame(parent.module, parent, function.rounds)
        frame = Frame(parent.module, parent, self.bind(function, call), function)
        branch, self.stack = self.branch, [*self.stack, (function, call)]
        try:
            body = function.node.body
            if not isinstance(body, list):
                return self.value(body, frame)
            if self.block(body, frame):
                frame.results.append(None)
        finally:
            self.branch, self.stack = branch, self.stack[:-1]
        # A body that only stands in for a subclass's says nothing about the result.
        is_stub = frame.results == [None] and function.owner is not None
        return frame.yielded or (Opaque() if is_stub else either(frame.results))

    def bind(self, function: Function, call: Call) -> dict[str, Value]:
        signature = function.node.args
        positional = [*signature.posonlyargs, *signature.args]
        variables = {p.arg: value for p, value in zip(positional, call.args, strict=False)}
        kwargs, is_open = dict(call.kwargs), "**" in call.kwargs
        kwargs.pop("**", None)
        for each in (*positional, *signature.kwonlyargs):
            name = each.arg
            if name in kwargs:
                variables[name] = kwargs.pop(name)
            elif name not in variables and name in function.defaults and not is_open:
                variables[name] = function.defaults[name]
            elif name not in variables:
                variables[name] = spark.parameter(name, each.annotation)
            if each.annotation and type(variables[name]) is Opaque and not variables[name].role:
                role = spark.parameter(name, each.annotation).role
                variables[name] = replace(variables[name], role=role)
        if signature.vararg:
            extra = [*call.args[len(positional) :], *[Opaque()] * is_open]
            variables[signature.vararg.arg] = Items(extra, not is_open, self.branch)
        if signature.kwarg:
            variables[signature.kwarg.arg] = Pairs(dict(kwargs), True, self.branch, is_open)
        return variables

    def instantiate(self, kind: Class, call: Call) -> Instance:
        instance = Instance(kind, {}, self.branch)
        self.instances.append(instance)
        members = kind.members()
        if "__init__" not in members:
            fields = [name for each in reversed(kind.lineage()) for name in each.fields]
            if "**" in call.kwargs:
                instance.attributes |= {name: spark.parameter(name) for name in fields}
            instance.attributes |= dict(zip(fields, call.args, strict=False)) | call.kwargs
            call = replace(call, args=[], kwargs={})
        start = members.get("__init__") or members.get("__post_init__")
        if isinstance(start, Function):
            self.enter(start, replace(call, args=[instance, *call.args]))
        return instance

    def outside(self, callee: Opaque, call: Call, frame: Frame) -> Value:
        """A call of something whose code we do not have."""
        path, args = callee.path, call.args
        if not callee.role and (result := self.standard(path, call, frame)) is not NotImplemented:
            return result
        is_given_code = args and _is_callable(args[0])
        if is_given_code and (result := self.callback(callee, call, frame)) is not NotImplemented:
            return result
        if "target" in call.kwargs and isinstance(given := call.kwargs.get("args"), Items):
            self.call(call.kwargs["target"], replace(call, args=given.values, kwargs={}), frame)
            return Opaque()
        root = path.partition(".")[0]
        self.escape([*args, *call.kwargs.values()], root in self.imported - _HARMLESS)
        return self.spark.call(callee, call)

    def callback(self, callee: Opaque, call: Call, frame: Frame) -> Value:
        """Methods that call their first argument, in a way that we know."""
        function, *args = call.args
        match callee.path.rpartition(".")[2]:
            case "map":
                rows = library.FUNCTIONS["zip"](*args)
                calls = [replace(call, args=row.values, kwargs={}) for row in rows.values]
                with self.maybe():
                    return Items([self.call(function, each, frame) for each in calls], rows.exact)
            case "transform" | "pipe":
                return self.call(function, replace(call, args=[Opaque("df"), *args]), frame)
            case "submit":
                self.call(function, replace(call, args=args), frame)
                return Opaque()
            case "foreachBatch":
                for each in options(function):
                    self.escaped[Later(each, keeps_defaults=True)] = None
                return callee.owner
        return NotImplemented

    def standard(self, path: str, call: Call, frame: Frame) -> Value:
        args, kwargs = call.args, call.kwargs
        match path, args:
            case _ if path in library.FUNCTIONS:
                self.escape([*kwargs.values(), *filter(_is_callable, args)])
                self.step(sum(len(arg.values) for arg in args if isinstance(arg, Items)) // 20)
                extra = [kwargs["start"]] if "start" in kwargs else []
                function = library.FUNCTIONS[path]
                return spread(lambda *given: containers.attempt(function, *given), *args, *extra)
            case "dict" | "collections.OrderedDict", _:
                unknown = [Opaque()] if "**" in kwargs else []
                return containers.merged(*args, Pairs(dict(kwargs)), *unknown)
            case "functools.wraps" | "print" | "repr" | "type" | "hasattr", _:
                pass
            case "types.SimpleNamespace", _:
                return Instance(Class(path, [], {}, []), dict(kwargs), self.branch)
            case "dataclasses.field", _ if "default" in kwargs:
                return kwargs["default"]
            case "functools.partial", [function, *first]:
                return Partial(function, first, kwargs)
            case "functools.reduce", [function, values, *first] if _is_callable(function):
                return self.reduce(function, items_of(values), first, call, frame)
            case "getattr", [owner, str(name), *default] if "${" not in name:
                return either([self.attribute(owner, name, call.node, frame), *default])
            case "getattr", [owner, Either(names), *default]:
                each = (replace(call, args=[owner, name, *default]) for name in names)
                return either([self.standard(path, given, frame) for given in each])
            case "getattr", [Opaque(role="session"), *_]:
                return Opaque(path, "reader")  # Of all that it may be, this could hide a read.
            case "getattr", [owner, *_]:
                self.escape([owner])
            case "setattr", [Instance() as owner, name, value]:
                is_named = isinstance(name, str) and is_known(name)
                changed = [name] if is_named else [*owner.kind.members(), *owner.attributes]
                owner.attributes |= dict.fromkeys(changed, Opaque())
            case "globals" | "locals" | "vars", []:
                variables = (frame.top if path == "globals" else frame).variables
                return Pairs({"spark": spark.SESSION} | variables, open=True)
            case "isinstance", [str() | Items() | Pairs() as value, _]:
                return _is_instance(value, args[1])
            case "super", _ if (method := frame.function) and method.owner:
                receiver = next(iter(frame.variables.values()), None)
                return Super(method.owner, receiver)
            case "exec" | "eval", [code, *_]:
                if "spark" in str(code) or (path == "exec" and not isinstance(code, str)):
                    self.spark.doubt(call)
            case _:
                return NotImplemented
        return Opaque()

    def reduce(
        self, function: Value, items: Items, first: list[Value], call: Call, frame: Frame
    ) -> Value:
        values = [*first, *self.rounds(items)]
        results = values[:1]
        with self.maybe():
            for value in values[1:] if items.exact or first else values:
                total = results[-1] if items.exact else Opaque()
                results.append(self.call(function, replace(call, args=[total, value]), frame))
        return either(results[-1:]) if items.exact else Opaque()

    def escape(self, values: Iterable[Value], may_change: bool = False) -> None:
        pending, seen = list(values), set()
        while pending:
            value = pending.pop()
            if is_plain(value) or isinstance(value, Opaque | slice) or id(value) in seen:
                continue
            self.step()
            seen.add(id(value))
            if isinstance(value, Either):
                pending += value.options
            elif isinstance(value, Items):
                pending += value.values
                if may_change:
                    containers.extend(value, Opaque(), certain=False)
            elif isinstance(value, Pairs):
                pending += value.entries.values()
                value.open |= may_change
            elif isinstance(value, Function | Partial | Class | Instance | Frame):
                self.escaped[Later(value)] = None


def _widened(call: Call, before: Call) -> Call:
    """The last round of a recursion, in which what still changes may be anything."""

    def widen(new: Value, old: Value) -> Value:
        return new if new == old else Opaque()

    args = [widen(new, old) for new, old in zip_longest(call.args, before.args[: len(call.args)])]
    kwargs = {key: widen(new, before.kwargs.get(key)) for key, new in call.kwargs.items()}
    return replace(call, args=args, kwargs=kwargs)


def _is_callable(value: Value) -> bool:
    def check(option: Value) -> bool:
        is_spark = isinstance(option, Opaque) and option.owner is not None and option.owner.role
        return bool(is_spark) or isinstance(option, Function | Partial | Method | Class)

    return all(map(check, options(value)))


def _is_instance(value: Value, kinds: Value) -> Value:
    asked = {getattr(kind, "path", "") for kind in getattr(kinds, "values", [kinds])}
    if not asked <= {"str", "dict", "list", "tuple", "set", "int", "float", "bool"}:
        return Opaque()
    if not isinstance(value, Items):
        return ("str" if isinstance(value, str) else "dict") in asked
    # Lists, tuples and sets are all one to us.
    if not asked & {"list", "tuple", "set"}:
        return False
    return True if {"list", "tuple"} <= asked else Opaque()

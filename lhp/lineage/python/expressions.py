"""The values of expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeGuard

from lhp.lineage.python import containers, library, spark, strings
from lhp.lineage.python.machine import Machine
from lhp.lineage.python.spark import Call
from lhp.lineage.python.values import (
    Frame,
    Items,
    Opaque,
    Pairs,
    Source,
    Value,
    concatenated,
    either,
    is_plain,
    items_of,
    options,
    spread,
    traced,
    truth,
)

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class Expressions(Machine):
    def value(self, node: ast.expr, frame: Frame) -> Value:
        # Chains of methods and of operators grow to the left, and may be hundreds long.
        links: list[ast.expr] = []
        while isinstance(node, ast.Call | ast.Attribute | ast.BinOp):
            links.append(node)
            if isinstance(node, ast.Attribute):
                node = node.value
            else:
                node = node.func if isinstance(node, ast.Call) else node.left
        self.step(1 + len(links))
        value = self.own(self.atom(node, frame))
        for link in reversed(links):
            if isinstance(link, ast.Attribute):
                value = self.attribute(value, link.attr, link, frame)
            elif isinstance(link, ast.Call):
                value = self.own(self.call(value, self.arguments(link, frame), frame))
            elif isinstance(link, ast.BinOp):
                value = self.operate(link.op, value, self.value(link.right, frame))
        return value

    def operate(self, op: ast.operator, left: Value, right: Value) -> Value:
        self.step(len(options(left)) * len(options(right)) // 4)
        result = spread(partial(library.binary, op), left, right)
        # A counter in a loop without a known end takes every value.
        is_count = self.repeats and any(isinstance(option, int) for option in options(result))
        return Opaque() if is_count else self.own(result)

    def atom(self, node: ast.expr, frame: Frame) -> Value:
        match node:
            case ast.Name(id=name):
                holder = frame.lookup(name)
                return spark.named(name, holder.variables[name] if holder else Opaque(name))
            case ast.Constant(value=str(text)):
                return traced(text, (Source(node, frame.module, text, 0, len(text)),))
            case ast.Constant(value=constant):
                return constant if is_plain(constant) else Opaque()
            case ast.JoinedStr():
                return self.f_string(node, frame)
            case ast.List() | ast.Tuple() | ast.Set():
                return self.sequence(node.elts, frame)
            case ast.Dict():
                return self.dictionary(node, frame)
            case ast.Subscript():
                container, key = self.value(node.value, frame), self.value(node.slice, frame)
                self.compared.update(_strings(node.slice))
                if isinstance(key, slice):
                    return spread(lambda option: containers.item(option, key), container)
                return spread(containers.item, container, key)
            case ast.Slice():
                parts = (node.lower, node.upper, node.step)
                bounds = [part and self.value(part, frame) for part in parts]
                return slice(*bounds) if all(map(is_plain, bounds)) else ast.Slice
            case ast.IfExp():
                test = self.test(node.test, frame)
                if test is not None:
                    self.skipped([node.orelse if test else node.body], frame)
                    return self.value(node.body if test else node.orelse, frame)
                with self.maybe():
                    return either([self.value(side, frame) for side in (node.body, node.orelse)])
            case ast.BoolOp():
                return self.short_circuit(node, frame)
            case ast.Compare():
                left, *rights = (self.value(side, frame) for side in (node.left, *node.comparators))
                self.compared.update(_strings(node))
                compare = partial(library.compared, type(node.ops[0]))
                return Opaque() if rights[1:] else spread(compare, left, rights[0])
            case ast.UnaryOp():
                operand = self.value(node.operand, frame)
                if isinstance(node.op, ast.Not) and (known := truth(operand)) is not None:
                    return not known
                is_negative = isinstance(node.op, ast.USub) and isinstance(operand, int)
                return -operand if is_negative else Opaque()
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self.comprehension(node, frame)
            case ast.Lambda():
                return self.define(node, frame)
            case ast.NamedExpr():
                self.assign(node.target, value := self.value(node.value, frame), frame)
                return value
            case ast.Await():
                return self.value(node.value, frame)
            case ast.Yield() | ast.YieldFrom():
                value = node.value and self.value(node.value, frame)
                frame.yielded = frame.yielded or Items([], exact=False)
                yielded = Items([value]) if isinstance(node, ast.Yield) else value
                containers.extend(frame.yielded, yielded, certain=False)
            case _:
                self.children(node, frame)
        return Opaque()

    def children(self, node: ast.AST, frame: Frame) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child, frame)

    def test(self, node: ast.expr, frame: Frame) -> bool | None:
        """Which way a condition goes. A switch at the top of a file is there to be flipped."""
        answer = truth(self.value(node, frame))
        return answer if answer is not None and self.varies(node, frame) else None

    def skipped(self, nodes: Iterable[ast.AST], frame: Frame) -> None:
        """A read that is spelled out counts, even in code that these arguments do not reach."""
        doubts = dict(self.ledger.doubts)
        for root in nodes:
            if root not in self.seen_skipped:
                self.seen_skipped.add(root)
                for node in ast.walk(root):
                    if _is_spelled_read(node) and not self.varies(node.args[0], frame):
                        self.value(node, frame)
        self.ledger.doubts = doubts

    def varies(self, node: ast.expr, frame: Frame) -> bool:
        """Whether it depends on a function's variables or on a loop's."""
        for name in (child.id for child in ast.walk(node) if isinstance(child, ast.Name)):
            holder = frame.lookup(name)
            if name in self.looped or name == "__name__" or (holder and holder.parent):
                return True
        return False

    def short_circuit(self, node: ast.BoolOp, frame: Frame) -> Value:
        stops_at, found = isinstance(node.op, ast.Or), []
        with self.maybe():
            for index, operand in enumerate(node.values[:-1]):
                value = self.value(operand, frame)
                found += [each for each in options(value) if truth(each) in (stops_at, None)]
                if truth(value) == stops_at:
                    self.skipped(node.values[index + 1 :], frame)
                    return either(found)
            return either([*found, self.value(node.values[-1], frame)])

    def f_string(self, node: ast.JoinedStr, frame: Frame) -> Value:
        pieces = [
            str(part.value) if isinstance(part, ast.Constant) else _field(part)
            for part in node.values
        ]
        literal, parts, start = "".join(pieces), [], 0
        for part, piece in zip(node.values, pieces, strict=True):
            end = start + len(piece)
            if isinstance(part, ast.FormattedValue) and not (
                literal.endswith("$", 0, start) and _is_token(part, frame)
            ):
                spec = self.value(part.format_spec, frame) if part.format_spec else ""
                value = self.value(part.value, frame)
                parts.append(strings.shown(value, part.conversion == ord("r"), spec))
            else:
                parts.append(traced(piece, (Source(node, frame.module, literal, start, end),)))
            start = end
        result = concatenated(parts)
        self.step(len(options(result)) * len(parts) // 4)
        return result

    def sequence(self, elements: list[ast.expr], frame: Frame) -> Items:
        items = Items([])
        for element in elements:
            if isinstance(element, ast.Starred):
                containers.extend(items, self.value(element.value, frame), certain=True)
            else:
                items.values.append(self.value(element, frame))
        return items

    def dictionary(self, node: ast.Dict, frame: Frame) -> Pairs:
        pairs = Pairs({})
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                containers.update(pairs, self.value(value, frame), certain=True)
            else:
                entry = self.value(key, frame), self.value(value, frame)
                containers.store(pairs, *entry, certain=True)
        return pairs

    def arguments(self, node: ast.Call, frame: Frame) -> Call:
        """The keyword `**` stands for any argument that unpacking may add."""
        args: list[Value] = []
        kwargs: dict[str, Value] = {}
        for argument in node.args:
            if not isinstance(argument, ast.Starred):
                args.append(self.value(argument, frame))
            elif (items := items_of(self.value(argument.value, frame))).exact:
                args += items.values
            else:
                args.append(either(items.values))
                kwargs["**"] = Opaque()
        for keyword in node.keywords:
            value = self.value(keyword.value, frame)
            if keyword.arg:
                kwargs[keyword.arg] = value
                continue
            pairs = containers.merged(value)
            kwargs |= {k: containers.item(pairs, k) for k in pairs.entries if isinstance(k, str)}
            if pairs.open or not all(isinstance(key, str) for key in pairs.entries):
                kwargs["**"] = Opaque()
        return Call(node, frame.module, args, kwargs)

    def comprehension(self, node: _Comprehension, frame: Frame) -> Value:
        inner, result = Frame(frame.module, frame, function=frame.function), Items([])

        def emit() -> None:
            if isinstance(node, ast.DictComp):
                result.values.append(self.sequence([node.key, node.value], inner))
            else:
                result.values.append(self.value(node.elt, inner))

        with self.maybe():
            self.generate(node.generators, inner, result, emit)
        return containers.merged(result) if isinstance(node, ast.DictComp) else result

    def generate(
        self, loops: list[ast.comprehension], frame: Frame, result: Items, emit: Callable[[], None]
    ) -> None:
        if not loops:
            return emit()
        items = items_of(self.value(loops[0].iter, frame))
        rounds = self.rounds(items)
        result.exact &= items.exact and len(rounds) == len(items.values)
        for value in rounds:
            self.assign(loops[0].target, value, frame)
            for condition in loops[0].ifs:
                answer = truth(self.value(condition, frame))
                result.exact &= answer is not None
                if answer is False:
                    break
            else:
                self.generate(loops[1:], frame, result, emit)
        return None


def _is_spelled_read(node: ast.AST) -> TypeGuard[ast.Call]:
    return (
        isinstance(node, ast.Call)
        and getattr(node.func, "attr", "") in ("table", "sql")
        and len(node.args) == 1
        and not any(isinstance(child, ast.Call) for child in ast.walk(node.args[0]))
    )


def _strings(node: ast.expr) -> list[str]:
    constants = (child.value for child in ast.walk(node) if isinstance(child, ast.Constant))
    return [constant for constant in constants if isinstance(constant, str)]


def _field(part: ast.expr) -> str:
    assert isinstance(part, ast.FormattedValue)
    spec = getattr(part.format_spec, "values", ())
    suffix = "".join(f":{each.value!s}" for each in spec if isinstance(each, ast.Constant))
    return f"{{{ast.unparse(part.value)}{suffix}}}"


def _is_token(part: ast.FormattedValue, frame: Frame) -> bool:
    """In f"${catalog}", a name that the code does not have is a token."""
    root = part.value
    while isinstance(root, ast.Attribute):
        root = root.value
    return isinstance(root, ast.Name) and frame.lookup(root.id) is None

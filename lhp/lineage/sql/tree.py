"""The tables in a parsed query."""

from __future__ import annotations

from collections.abc import Collection
from itertools import chain

from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from lhp import names
from lhp.lineage.ledger import Part, Use, hole, use_of

_BLOCKS = (exp.Select, exp.DML)

_Ctes = tuple[Collection[str], ...]
"""The names of the CTEs in sight, from one or more WITH clauses."""


def _part(node: exp.Expr) -> Part:
    if not isinstance(node, exp.Identifier):
        place: exp.Expr = node.find(exp.Identifier) or node
        start = place.meta.get("start", 0)
        return hole(node.sql("databricks")), (start, start)
    meta = node.meta
    return node.name, (meta.get("start", 0), meta.get("end", -1) + 1)


def read_tree(
    tree: exp.Expr, outer_ctes: Collection[str], with_qualifiers: bool
) -> tuple[list[Use], bool]:
    """The tables in the order of the text, and whether anything is read as a stream."""
    tables: list[exp.Table] = []
    clauses: list[exp.With] = []
    streams = False
    for node in tree.find_all(exp.Table, exp.With, exp.Stream):
        if isinstance(node, exp.With):
            clauses.append(node)
        elif not isinstance(node, exp.Table):
            streams = True
        elif isinstance(node.this, exp.Func):
            streams = streams or node.this.name.lower() == "cloud_files"
        elif not isinstance(node.parent, exp.JoinHint):
            tables.append(node)
    ctes = _visible_ctes(clauses)
    uses: dict[int, Use] = {}
    for table in tables:
        if not table.args.get("db"):
            name = table.name.lower()
            if any(name in known for known in (outer_ctes, *_in_sight(table, ctes))):
                continue
        parts = [_part(part) for part in table.parts]
        if parts and (use := use_of(parts)):
            use.streaming = streams and table.find_ancestor(exp.Stream) is not None
            use.written = table.parent is tree and isinstance(tree, exp.DML) and table is tree.this
            uses[id(table)] = use
    if with_qualifiers:
        _find_qualifiers(tree, uses)
    return sorted(uses.values(), key=lambda use: use.span), streams


def _visible_ctes(clauses: list[exp.With]) -> dict[int, _Ctes]:
    """The CTEs in sight of each scope, by the identity of its node. Outer clauses come first."""
    for cte in (cte for clause in clauses for cte in clause.expressions):
        if (name := cte.alias) != name.lower():
            cte.args["alias"].this.set("this", name.lower())
    visible: dict[int, _Ctes] = {}
    for clause in clauses:
        # Scopes do not reach into every argument of a table function.
        if clause.parent is not None and id(clause.parent) not in visible:
            outer = _in_sight(clause.parent, visible)
            for scope in traverse_scope(clause.parent):
                visible[id(scope.expression)] = (*outer, scope.cte_sources)
    return visible


def _in_sight(node: exp.Expr | None, visible: dict[int, _Ctes]) -> _Ctes:
    while node is not None and id(node) not in visible:
        node = node.parent
    return visible.get(id(node), ())


def _find_qualifiers(tree: exp.Expr, uses: dict[int, Use]) -> None:
    """Gives each table the columns that name it, as in `orders.id` and `silver.orders.id`."""
    sources: dict[int, list[tuple[list[str], Use | None]]] = {}
    for node in tree.find_all(exp.Table, exp.Subquery, exp.Lateral, exp.Values):
        use = None if node.alias else uses.get(id(node))
        known_as = names.split(use.name) if use else [node.alias_or_name]
        source = ([part.lower() for part in known_as], use)
        sources.setdefault(id(node.find_ancestor(*_BLOCKS)), []).append(source)
    everywhere = [source for block in sources.values() for source in block]
    for column in tree.find_all(exp.Column):
        parts = [_part(p) for p in column.parts[:-1]]
        if not parts:
            continue
        texts = [text.lower() for text, _ in parts]
        nearest_first = []
        block = column.find_ancestor(*_BLOCKS)
        while block is not None:
            nearest_first += sources.get(id(block), [])
            block = block.find_ancestor(*_BLOCKS)
        for known_as, use in chain(nearest_first, everywhere):
            sizes = range(min(len(texts), 3 if use else 1), 0, -1)
            if size := next((n for n in sizes if _ends_alike(texts[:n], known_as)), 0):
                if use:
                    leaf = parts[size - 1][1]
                    use.qualifiers.append(((parts[0][1][0], leaf[1]), leaf))
                break


def _ends_alike(first: list[str], second: list[str]) -> bool:
    return all(a == b for a, b in zip(reversed(first), reversed(second), strict=False))

"""The tables that SQL reads and writes."""

from __future__ import annotations

import re

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from lhp import names
from lhp.lineage.findings import Doubt, Lineage, Reference


def read_sql(text: str) -> Lineage:
    tokens: list[str] = []

    def hide(match: re.Match[str]) -> str:
        tokens.append(match[0])
        return f"lhp0token{len(tokens) - 1}x"

    try:
        statements = sqlglot.parse(re.sub(r"\$\{[^{}\n]*\}", hide, text), dialect="databricks")
    except sqlglot.errors.SqlglotError as error:
        return Lineage(doubts=(Doubt("syntax", str(error).splitlines()[0], 1),))
    references = []
    for scope in (s for statement in filter(None, statements) for s in traverse_scope(statement)):
        for table in scope.tables:
            if isinstance(table.this, exp.Identifier) and (
                table.db or table.name not in scope.cte_sources
            ):
                name = names.join(part.name for part in table.parts)
                name = re.sub(r"lhp0token(\d+)x", lambda match: tokens[int(match[1])], name)
                streaming = bool(table.find_ancestor(exp.Stream))
                references.append(Reference(name, table.this.meta.get("line", 1), streaming))
    return Lineage(tuple(references), streams=any(r.streaming for r in references))

"""What each environment makes of a compilation for none."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from lhp.compile.result import Compilation, Unit
from lhp.expand.tokens import Tokens
from lhp.graph.link import Graph
from lhp.model import Action
from lhp.names import canonical
from lhp.project.site import TextProblem


def differs(variant: Unit, unit: Unit, tokens: Tokens) -> bool:
    """Whether a file, compiled for an environment, names more or other than its tokens tell."""

    def named(own: Unit) -> list[list[str]]:
        actions = (action for flowgroup in own.flowgroups for action in flowgroup.actions)
        return [[a.pipeline, *(_spelt(tokens, name) for name in _names(a))] for a in actions]

    return named(variant) != named(unit)


def graph_in(result: Compilation, tokens: Tokens) -> Graph | None:
    """None if it has the edges of the compilation's own graph."""
    spell = partial(_spelt, tokens)
    units = [unit.variants.get(tokens.env, unit) for unit in result.units]
    if units == result.units and result.graph.holds_when_spelt(spell):
        return None
    actions = [action for flowgroup in result.flowgroups_of(units) for action in flowgroup.actions]
    return Graph(actions, result.namespaces(), spell)


def _spelt(tokens: Tokens, name: str) -> str:
    """Many tables share what comes before their own name, so that is resolved by itself."""
    head, brace, tail = name.rpartition("}")
    if brace:
        with suppress(TextProblem):
            name = f"{tokens.resolve(head + brace, 'free')}{tail}"
    return canonical(name)


def _names(action: Action) -> list[str]:
    made = (action.output.name, action.output.table) if action.output else ()
    return [*made, *action.side_tables, "", *(read.name for read in action.reads)]

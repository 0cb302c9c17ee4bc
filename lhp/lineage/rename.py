"""New names for the tables in a text, which otherwise stays as it is."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from lhp import names
from lhp.lineage.findings import Entry, Renamed
from lhp.lineage.ledger import Span, Use
from lhp.lineage.python.interpreter import Interpreter, read_python
from lhp.lineage.python.spark import Mention
from lhp.lineage.python.values import Source
from lhp.lineage.sql.cells import read_text

Rename = Callable[[str], str | None]


def edits_for(use: Use, rename: Rename) -> Iterator[tuple[Span, str]]:
    new = rename(use.name)
    if new is None or use.leaf[0] >= use.leaf[1]:
        return
    *old_prefix, _ = names.split(use.name)
    *prefix, leaf = names.split(new)
    if prefix == old_prefix:
        for span in (use.leaf, *(leaf_span for _, leaf_span in use.qualifiers)):
            yield span, names.quote(leaf)
    else:
        yield use.span, new
        for span, _ in use.qualifiers:
            yield span, names.quote(leaf)


def edited(text: str, edits: Mapping[Span, str]) -> str:
    pieces, done = [], 0
    for (start, end), new in sorted(edits.items()):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def rename_sql(text: str, rename: Rename) -> str:
    ledger, uses = read_text(text, with_qualifiers=True)
    edits: dict[Span, str] = {}
    for offset, use in uses:
        if names.canonical(use.name) not in ledger.declared:
            edits |= {(a + offset, b + offset): new for (a, b), new in edits_for(use, rename)}
    return edited(text, edits)


def rename_python(
    text: str, entry: Entry | None, modules: Mapping[str, str], rename: Rename
) -> Renamed:
    texts = {**modules, "": text}
    # Functions that the entry does not reach are renamed too: another action may enter there.
    entries = [entry, None] if entry else [None]
    runs = [read_python(texts, each, with_qualifiers=True) for each in entries]
    before = runs[0].ledger.lineage()
    wanted = {ref.name: rename(ref.name) for ref in before.references}
    edits: dict[str, dict[Span, str]] = {module: {} for module in texts}
    for (module, span), spellings in _wishes(runs, rename).items():
        if len(spellings) == 1 and (new := spellings.pop()):
            edits[module][span] = new
    renamed = {module: edited(code, edits[module]) for module, code in texts.items()}
    after = read_python(renamed, entry).ledger.lineage()
    expected = {names.canonical(name) for pair in wanted.items() for name in pair if name}
    if len(after.doubts) > len(before.doubts) or any(
        names.canonical(ref.name) not in expected for ref in after.references
    ):
        # An edited literal also went into some other name.
        renamed, after = texts, before
    missed = tuple(ref for ref in after.references if wanted.get(ref.name) not in (None, ref.name))
    return Renamed(renamed.pop(""), renamed, missed, after.doubts)


def _wishes(runs: list[Interpreter], rename: Rename) -> dict[tuple[str, Span], set[str | None]]:
    """For each place in the code, what the names made from it want there. None is no change."""
    wishes: dict[tuple[str, Span], set[str | None]] = {}
    for run in runs:
        for module, offset, use in run.cell_uses:
            for (start, end), new in edits_for(use, rename):
                wishes[module, (start + offset, end + offset)] = {new}
        for mention in run.spark.mentions:
            use = mention.use
            is_view = names.canonical(use.name) in run.ledger.declared
            edits = [] if is_view else list(edits_for(use, rename))
            for (source, span), spelling in _placed(edits, mention, run):
                wishes.setdefault((source.module, span), set()).add(spelling)
    return wishes


def _placed(
    edits: list[tuple[Span, str]], mention: Mention, run: Interpreter
) -> list[tuple[tuple[Source, Span], str | None]]:
    """The edits in the code's literals, all or none. Without edits, the name must stay."""
    locate = partial(run.spark.literals.locate, mention.text)
    if not edits:
        return [(place, None)] if (place := locate(mention.use.leaf)) else []
    placed = [(place, new) for span, new in edits if (place := locate(span))]
    is_safe = all(_is_for_tables(source, mention, run) for (source, _), _ in placed)
    return [*placed] if is_safe and len(placed) == len(edits) else []


def _is_for_tables(source: Source, mention: Mention, run: Interpreter) -> bool:
    """A lone word that is kept in a variable may name a folder too, or be compared."""
    call = mention.call.node
    given = [*call.args, *(k.value for k in call.keywords)] if isinstance(call, ast.Call) else []
    if source.node in given:
        return True
    return not source.literal.isidentifier() and source.literal not in run.compared

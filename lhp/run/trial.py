"""Runs one unit test, on tables of its own."""

from __future__ import annotations

import shutil
import uuid
from collections import Counter
from dataclasses import dataclass, field

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lhp.codes import run as codes
from lhp.compile.result import Compilation
from lhp.diagnostics import Problem, suggest
from lhp.graph.order import reachable, stages
from lhp.run import delta
from lhp.run.columns import Declared, as_text, column
from lhp.run.declarations import Dataset, Flow
from lhp.run.flows import Target
from lhp.run.pipeline import Pipeline, Program
from lhp.run.quality import Count
from lhp.run.rows import Rows, frame, types_of
from lhp.run.runner import Runner, reported
from lhp.run.scope import Scope
from lhp.run.store import Entry
from lhp.run.tasks import plan_tasks
from lhp.run.unit_tests import UnitTest

Row = tuple[str | None, ...]


@dataclass
class Verdict:
    """A test has passed if this is empty."""

    faults: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    missing: list[Row] = field(default_factory=list)
    unexpected: list[Row] = field(default_factory=list)


def try_out(runner: Runner, result: Compilation, test: UnitTest) -> Verdict:
    """Raises `Problem` where the code cannot run."""
    store = runner.store.aside(uuid.uuid4().hex[:12])
    catalog = runner.catalog(result.project.files, result.graph.tables, store)
    program = Program(result, catalog, runner.engine.is_local)
    try:
        with store.locked(), reported(test.name):
            _give(runner, program, test)
            verdict = _run(runner, program, test)
    except Problem as problem:
        first = problem.diagnostics[0]
        if first.code.endswith(codes.EXPECTATION.code) and f"'{test.fails}' (" in first.message:
            return Verdict()
        raise
    finally:
        shutil.rmtree(store.folder, ignore_errors=True)
    if test.fails:
        verdict.faults.append(f"the expectation '{test.fails}' did not stop the run")
    return verdict


def _give(runner: Runner, program: Program, test: UnitTest) -> None:
    with runner.session() as spark:
        Scope(spark, program.catalog, program.is_local)
        for given in test.given:
            entry, named = Entry(given.input.name, "given"), given.input
            if named.pipeline:
                entry.name = program.stand_ins[named.pipeline, named.name] = f"given.{entry.id}"
            df = frame(spark, given.rows, types_of(spark, given.types, given.origin))
            delta.write(df, program.catalog.store.location(entry), delta.names_of(df))
            program.catalog.add(entry)


def _run(runner: Runner, program: Program, test: UnitTest) -> Verdict:
    graph, target = program.compilation.graph, test.target
    given = {action for own in test.given for action in own.input.actions}
    parents = {index: () if index in given else own for index, own in graph.parents.items()}
    tasks = plan_tasks(graph, reachable(parents, target.actions), given)
    counts: list[Count] = []
    for stage in stages({name: task.parents for name, task in tasks.items()}):
        for name in stage:
            counts += runner.update(program, tasks[name]).expectations
    action = graph.actions[target.actions[0]]
    with runner.session() as spark:
        pipeline = Pipeline(spark, program, action.pipeline)
        with pipeline.modules, pipeline.running(action):
            df: DataFrame = spark.read.table(target.name)
            if df.isStreaming:
                dataset = Dataset(target.name, "streaming_table", None, {})
                table = Target(pipeline, dataset, Entry(target.name, "view"), action, True)
                table.append(Flow("test", "append", ""), df, table.location(), delta.names_of(df))
                df = spark.read.load(table.location())
            verdict = _compared(pipeline, df, test.rows) if test.rows else Verdict()
    found = {count.name: count.violations for count in counts + pipeline.quality.counts}
    for name, wanted in test.violations.items():
        if name not in found:
            problem, origin = f"no expectation '{name}' ran", test.origin.at("expect", "violations")
            raise Problem(codes.BAD_TEST(origin, problem=problem, advice=suggest(name, found)))
        if found[name] != wanted:
            verdict.faults.append(f"'{name}' was broken by {found[name]} rows, not {wanted}")
    return verdict


def _compared(pipeline: Pipeline, df: DataFrame, rows: Rows) -> Verdict:
    fields = {own.name.lower(): own for own in df.schema}
    for name in rows.columns:
        if name.lower() not in fields:
            problem = f"the result has no column '{name}'"
            raise Problem(
                codes.BAD_TEST(rows.origin, problem=problem, advice=suggest(name, df.columns))
            )
    chosen = [fields[name.lower()] for name in rows.columns] or list(df.schema)
    types = {own.name.lower(): Declared(own.name, own.dataType) for own in chosen}
    texts = [as_text(_settled(column(own.name), own.dataType), own.dataType) for own in chosen]
    found, wanted = (
        Counter(tuple(row) for row in own.select(*texts).collect())
        for own in (df, frame(pipeline.spark, rows, types))
    )
    missing, unexpected = (sorted(c.elements(), key=str) for c in (wanted - found, found - wanted))
    faults = ["the rows differ"] if missing or unexpected else []
    return Verdict(faults, [own.name for own in chosen], missing, unexpected)


def _settled(value: Column, kind: T.DataType) -> Column:
    """Without what a test should not depend on: a double's last digits, and a map's order."""
    if isinstance(kind, T.ArrayType):
        return F.transform(value, lambda item: _settled(item, kind.elementType))
    if isinstance(kind, T.MapType):
        keys = F.array_sort(F.map_keys(value))
        items = F.transform(keys, lambda key: _settled(F.element_at(value, key), kind.valueType))
        return F.map_from_arrays(keys, items)
    if isinstance(kind, T.StructType):
        fields = (_settled(value[own.name], own.dataType).alias(own.name) for own in kind)
        return F.when(value.isNotNull(), F.struct(*fields))
    if isinstance(kind, T.DoubleType):  # so that 0.1 + 0.2 is 0.3
        return F.when(value.isNotNull(), F.format_string("%.12g", value)).cast("double")
    return value

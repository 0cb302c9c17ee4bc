"""Whichever input is edited, the cache gives what a cold run gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.contract import check_python
from tests.support import flowgroup, load, write

RULES = {"name": "rules", "type": "transform", "transform_type": "schema", "source": "v"}
HANDLER = {"type": "sink", "sink_type": "foreachbatch", "sink_name": "h", "module_path": "lib/h.py"}
TEST = {"name": "keys", "type": "test", "test_type": "uniqueness", "source": "main.sales.t"}
MORE_INPUTS = flowgroup(
    "more",
    "more",
    load("v"),
    RULES | {"target": "w", "schema_file": "schemas/rules.yaml"},
    write("t", "w", table_schema="schemas/t.ddl", tags_file="schemas/tags.yaml"),
    write("u", "w", expectations_file="expectations/u.json"),
    {"name": "h", "type": "write", "source": "w", "write_target": HANDLER},
    TEST | {"columns": ["id"], "test_id": "T1"},
) | {
    "schemas/rules.yaml": "columns: ['a -> id']",
    "schemas/t.ddl": "id BIGINT",
    "schemas/tags.yaml": "tags: {team: red}",
    "expectations/u.json": '[{"expression": "id > 0"}]',
    "lib/h.py": "df.count()",
    "lib/report.py": "def publish(results, config, context, spark): return 1",
    "config/report.yaml": "table: first",
    "config/monitoring.yaml": "timeout_seconds: 60",
    "sql/events.sql": "SELECT 1",
}
MORE_SETTINGS = """
test_reporting:
  {module_path: lib/report.py, function_name: publish, config_file: config/report.yaml}
monitoring:
  checkpoint_path: /Volumes/a/b/c
  job_config_path: config/monitoring.yaml
  materialized_views: [{name: seen, sql_path: sql/events.sql}]
"""


@pytest.fixture
def every_input(every_kind):
    return every_kind.write(MORE_INPUTS | {"lhp.yaml": every_kind.read("lhp.yaml") + MORE_SETTINGS})


def outcome(project, **options):
    result = project.compile(include_tests=True, **options)
    return result.plan.files, result.diagnostics


EDITS = {
    "lhp.yaml": (b"current_timestamp", b"current_date"),
    "substitutions/dev.yaml": (b"raw/in", b"raw/new"),
    "presets/raw.yaml": (b"quality: raw", b"quality: low"),
    "templates/ingest.yaml": (b"csv", b"json"),
    "blueprints/site.yaml": (b'"sales_%{site}"\n', b'"sold_%{site}"\n'),
    "pipelines/north.yaml": (b"north", b"south"),
    "pipelines/serve.yaml": (b"sum(", b"avg("),
    "config/pipeline_config.yaml": (b"team", b"crew"),
    "config/job_config.yaml": (b"UTC", b"CET"),
    "sql/orders.sql": (b"*", b"1"),
    "schemas/orders.yaml": (b"BIGINT", b"STRING"),
    "expectations/orders.yaml": (b"drop", b"warn"),
    "lib/steps.py": (b'"id"', b'"no"'),
    "lib/tides.py": (b'"tides"', b'"waves"'),
    "lib/helpers/money.py": (b"return df", b"return df.distinct()"),
    "schemas/rules.yaml": (b"a ->", b"b ->"),
    "schemas/t.ddl": (b"BIGINT", b"STRING"),
    "schemas/tags.yaml": (b"red", b"blue"),
    "expectations/u.json": (b">", b"<"),
    "lib/h.py": (b"count", b"show"),
    "lib/report.py": (b"1", b"2"),
    "config/report.yaml": (b"first", b"other"),
    "config/monitoring.yaml": (b"60", b"90"),
    "sql/events.sql": (b"1", b"2"),
    "databricks.yml": (b"resources/lhp", b"resources/old"),
}
NEW_FILES = ["lib/helpers/more.py", "lib/pyspark.py", "templates/new.yaml", "pipelines/new.yaml"]


@settings(max_examples=60)
@given(
    names=st.lists(st.sampled_from([*EDITS, *NEW_FILES]), min_size=1, max_size=3),
    remove=st.booleans(),
)
def test_the_cache_never_changes_the_result(every_input, names, remove):
    files = every_input.snapshot()
    outcome(every_input, cache=True)
    try:
        for name in names:
            if remove and name in files and "/" in name and not name.startswith("substitutions"):
                (every_input.root / name).unlink(missing_ok=True)
            else:
                every_input.write(
                    {name: files[name].replace(*EDITS[name]) if name in EDITS else b"# new"}
                )
            assert outcome(every_input, cache=True) == outcome(every_input, cache=False)
    finally:
        for name in NEW_FILES:
            (every_input.root / name).unlink(missing_ok=True)
        every_input.write(files)


def test_each_edit_changes_the_result(every_input):
    seen = [outcome(every_input, cache=True)]
    for name, (old, new) in EDITS.items():
        every_input.write({name: (every_input.root / name).read_bytes().replace(old, new)})
        seen.append(outcome(every_input, cache=True))
        assert seen[-2] != seen[-1] == outcome(every_input, cache=False), name
    for text in seen[-1][0].values():
        if "PIPELINE_ID" in text:
            check_python(text)

"""A damaged project gives a diagnostic or a result, and the cache never changes either."""

import copy

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.contract import check_python

ODD_VALUES = [
    *(None, True, 0, -1, 1.5, "", " ", "x", "a.b", "a b", "`", "../x", "é", "\0", "x.yaml", "lib"),
    *("${nope}", "${catalog}", "${secret:a/b}", "${secret:}", "%{nope}", "{nope}", "${a.b}"),
    *("{{ nope }}", "{{", "{% if %}", "{{ table.x.y }}", "[", "[a]", "{a: b}"),
    *([], [[]], [None], ["x"], ["x", "x"], [{}], {}, {"x": None}, {"x": {"y": []}}, {"type": "x"}),
]


def places(node):
    for key in (
        range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ()
    ):
        yield node, key
        yield from places(node[key])


def mutate(data, name, content):
    if not name.endswith((".yaml", ".yml")) or data.draw(st.integers(0, 9)) == 0:
        start = data.draw(st.integers(0, len(content)))
        inserted = data.draw(st.sampled_from([b"", b"x", b"'", b"\n", b"${x}", b"\xff", b"{"]))
        return content[:start] + inserted + content[start + data.draw(st.integers(0, 5)) :]
    documents = list(yaml.safe_load_all(content))
    parent, key = data.draw(st.sampled_from(list(places(documents))))
    how = data.draw(
        st.sampled_from(["replace", "replace", "replace", "remove", "rename", "repeat"])
    )
    if how == "remove":
        del parent[key]
    elif how == "rename" and isinstance(parent, dict):
        parent[data.draw(st.sampled_from([f"{key}s", "sql", "source", "${x}"]))] = parent.pop(key)
    elif how == "repeat" and isinstance(parent, list):
        parent.append(copy.deepcopy(parent[key]))
    else:
        parent[key] = copy.deepcopy(data.draw(st.sampled_from(ODD_VALUES)))
    return yaml.safe_dump_all(documents, sort_keys=False).encode()


@settings(max_examples=400)
@given(data=st.data())
def test_a_mutated_project_never_gives_a_traceback(every_kind, data):
    files = every_kind.snapshot()
    name = data.draw(
        st.sampled_from([n for n in sorted(files) for _ in range(1 + len(files[n]) // 300)])
    )
    every_kind.write({name: mutate(data, name, files[name])})
    try:
        result = every_kind.run("generate -e dev --dry-run", exit=None)
        assert result.exit_code == 0 or "error LHP-" in result.output
        assert every_kind.run("dag", exit=None).exit_code in (0, 1)
        for flowgroup in every_kind.compile(cache=True).flowgroups if not result.exit_code else ():
            compile(flowgroup.code, name, "exec")
    finally:
        every_kind.write({name: files[name]})


def outcome(project, **options):
    result = project.compile(**options)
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
}
NEW_FILES = ["lib/helpers/more.py", "lib/pyspark.py", "templates/new.yaml", "pipelines/new.yaml"]


@settings(max_examples=60)
@given(
    names=st.lists(st.sampled_from([*EDITS, *NEW_FILES]), min_size=1, max_size=3),
    remove=st.booleans(),
)
def test_the_cache_never_changes_the_result(every_kind, names, remove):
    files = every_kind.snapshot()
    outcome(every_kind, cache=True)
    try:
        for name in names:
            if remove and name in files and "/" in name and not name.startswith("substitutions"):
                (every_kind.root / name).unlink(missing_ok=True)
            else:
                every_kind.write(
                    {name: files[name].replace(*EDITS[name]) if name in EDITS else b"# new"}
                )
            assert outcome(every_kind, cache=True) == outcome(every_kind, cache=False)
    finally:
        for name in NEW_FILES:
            (every_kind.root / name).unlink(missing_ok=True)
        every_kind.write(files)


def test_each_edit_changes_the_result(every_kind):
    seen = [outcome(every_kind, cache=True)]
    for name, (old, new) in EDITS.items():
        every_kind.write({name: (every_kind.root / name).read_bytes().replace(old, new)})
        seen.append(outcome(every_kind, cache=True))
        assert seen[-1] != seen[-2], name
    for text in seen[-1][0].values():
        if "PIPELINE_ID" in text:
            check_python(text)

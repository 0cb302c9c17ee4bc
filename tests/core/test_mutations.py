"""A damaged project gives a diagnostic or a result, and never a traceback."""

import copy

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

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
        result = every_kind.run("generate -e dev --dry-run --include-tests", exit=None)
        assert result.exit_code == 0 or "error LHP-" in result.output
        assert every_kind.run("dag", exit=None).exit_code in (0, 1)
        for flowgroup in every_kind.compile(cache=True).flowgroups if not result.exit_code else ():
            compile(flowgroup.code, name, "exec")
    finally:
        every_kind.write({name: files[name]})


def test_no_single_missing_key_gives_a_traceback(every_kind):
    for name, content in every_kind.snapshot().items():
        documents = list(yaml.safe_load_all(content)) if name.startswith("pipelines/") else []
        for parent, key in list(places(documents)):
            value, parent[key] = parent[key], None
            result = every_kind.write({name: yaml.safe_dump_all(documents).encode()}).compile()
            assert result.ok or all(diagnostic.origin for diagnostic in result.diagnostics), key
            parent[key] = value
        every_kind.write({name: content})

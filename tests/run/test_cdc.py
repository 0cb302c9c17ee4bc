import random
from itertools import groupby

import pytest

from tests.run.support import files, land
from tests.support import flowgroup, load, write

pytestmark = pytest.mark.spark

HINTS = "id INT, seq INT, op STRING, a STRING, b INT"
VARIANTS = {
    "latest": {"scd_type": 1},
    "filled": {"scd_type": 1, "ignore_null_updates": True, "apply_as_truncates": "op = 'T'"},
    "history": {"scd_type": 2},
    "tracked": {"scd_type": 2, "ignore_null_updates": True, "track_history_column_list": ["a"]},
}


def model(events, settings):
    """Replays the events one by one in the order of their sequence, as plainly as can be."""
    current, closed = {}, []
    for event in sorted(events, key=lambda event: event["seq"]):
        key, at, old = event["id"], event["seq"], current.get(event["id"])
        if event["op"] == "T" and "apply_as_truncates" in settings:
            current.clear()
            continue
        new = {name: event[name] for name in ("a", "b")}
        if old and settings.get("ignore_null_updates"):
            new = {name: old[name] if value is None else value for name, value in new.items()}
        tracked = settings.get("track_history_column_list", ["a", "b"])
        if old and event["op"] != "D" and all(old[name] == new[name] for name in tracked):
            old.update(new)
            continue
        if old:
            closed.append((key, old["a"], old["b"], current.pop(key)["start"], at))
        if event["op"] != "D":
            current[key] = new | {"start": at}
    rows = [(key, row["a"], row["b"], row["start"], None) for key, row in current.items()]
    return [row[:3] for row in rows] if settings["scd_type"] == 1 else rows + closed


def cdc(name, source, **settings):
    config = {"keys": ["id"], "sequence_by": "seq", "apply_as_deletes": "op = 'D'"} | settings
    return write(
        name, source, mode="cdc", cdc_config={"except_column_list": ["op", "seq"]} | config
    )


def test_random_late_events_give_what_a_plain_model_gives(project):
    chance = random.Random(7)
    events = [
        {
            "id": chance.randrange(25),
            "seq": seq,
            "op": "T" if seq in (40, 130) else chance.choice("UUUUUD"),
            "a": chance.choice(["x", "y", None]),
            "b": chance.choice([1, 2, None]),
        }
        for seq in range(400)
    ]
    events += chance.sample(events, 30)
    chance.shuffle(events)
    writes = [cdc(name, "v", **settings) for name, settings in VARIANTS.items()]
    project.write(flowgroup("p", "f", files("v", "e", HINTS), *writes))
    times = {1: "NULL, NULL", 2: "__START_AT, __END_AT"}
    query = " UNION ALL ".join(
        f"SELECT '{name}' AS t, id, a, b, {times[settings['scd_type']]} FROM {name}"
        for name, settings in VARIANTS.items()
    )
    for start, end in ((0, 100), (100, 110), (110, 430)):
        project.write(land(f"e/{start}.json", *events[start:end])).run("run")
        rows = project.rows(f"{query} ORDER BY t")
        found = {name: list(own) for name, own in groupby(rows, lambda row: row[0])}
        for name, settings in VARIANTS.items():
            width = 4 if settings["scd_type"] == 1 else 6
            wanted = sorted(model(events[:end], settings), key=str)
            assert sorted((row[1:width] for row in found[name]), key=str) == wanted, (name, end)


def test_a_change_feed_shows_only_real_changes_and_flows_share_a_table(project):
    second = cdc("t", "w", ignore_null_updates=True) | {"name": "write_more"}
    second["write_target"]["create_table"] = False
    feed = load("v_feed", "main.sales.t")
    feed["source"]["options"] = {"readChangeFeed": "true"}
    project.write(
        flowgroup(
            "p",
            "f",
            *(files("v", "e", HINTS), files("w", "more", "id INT, seq INT, op STRING, c STRING")),
            *(cdc("t", "v"), second, feed, write("audit", "v_feed")),
        )
        | land("e/1.json", {"id": 1, "seq": 1, "a": "x"}, {"id": 2, "seq": 1, "a": "y"})
    ).run("run")
    project.write(land("more/1.json", {"id": 1, "seq": 2, "c": "z"})).run("run")
    assert project.rows("SELECT _change_type, id, a, c FROM audit ORDER BY 1, 2") == [
        ("insert", 1, "x", None),
        ("insert", 2, "y", None),
        ("update_postimage", 1, "x", "z"),
        ("update_preimage", 1, "x", None),
    ]
    project.write(land("e/2.json", {"id": 3, "seq": None}))
    assert "the sequence is NULL in" in project.run("run", exit=1).output
    project.write({"pipelines/p/f.yaml": project.read("pipelines/p/f.yaml").replace("- id", "- a")})
    assert "needs a full refresh" in project.run("run", exit=1).output


SNAPSHOTS = """
    def next_snapshot(latest, last):
        version = 1 if latest is None else latest + 1
        rows = {1: [(1, "a"), (2, "b")], 2: [(1, "a"), (3, "c")], 3: [(1, "z")]}
        if version <= last:
            return spark.createDataFrame(rows[version], "id INT, name STRING"), version
"""


def test_snapshots_and_replacements(project):
    def snapshots(last):
        function = {"file": "s.py", "function": "next_snapshot", "parameters": {"last": last}}
        config = {"source_function": function, "keys": ["id"], "stored_as_scd_type": 2}
        mirror = {"source": "crm.sales.people", "keys": ["id"]}
        replace = {"replace_using": ["id"], "sequence_by": "seq"}
        return flowgroup(
            "p",
            "f",
            write("versions", None, mode="snapshot_cdc", snapshot_cdc_config=config),
            write("mirror", None, mode="snapshot_cdc", snapshot_cdc_config=mirror),
            files("v", "e", HINTS),
            write("lines", "v", mode="replace", replace_config=replace),
        )

    seed = "seeds/crm.sales.people.csv"
    lines = [{"id": id, "seq": 1, "a": a} for id, a in ((1, "x"), (1, "y"), (2, "k"))]
    project.write(snapshots(2) | {"s.py": SNAPSHOTS, seed: "id,name\n1,a\n2,b\n"})
    project.write(land("e/1.json", *lines)).run("run")
    project.write(snapshots(3) | {seed: "id,name,age\n2,b,5\n3,c,6\n"})
    project.write(land("e/2.json", {"id": 1, "seq": 2, "a": "z"}, {"id": 2, "seq": 0})).run("run")
    assert project.rows("SELECT * FROM versions ORDER BY id, __START_AT") == [
        (1, "a", 1, 3),
        (1, "z", 3, None),
        (2, "b", 1, 2),
        (3, "c", 2, 3),
    ]
    assert project.rows("SELECT * FROM mirror ORDER BY id") == [(2, "b", 5), (3, "c", 6)]
    assert project.rows("SELECT id, a FROM lines ORDER BY id") == [(1, "z"), (2, "k")]
    project.write({seed: "id,name\n2,b\n2,c\n"})
    assert "the key 2 more than once" in project.run("run --select mirror", exit=1).output

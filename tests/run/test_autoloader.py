import json
import os
import shutil

import pytest

from tests.run.support import files, land
from tests.support import Workspace, flowgroup, write

pytestmark = pytest.mark.spark

VOLUME = "volumes/main/raw/landing"


@pytest.fixture
def project(tmp_path):
    """Its folder's name holds what globs and URLs give a meaning."""
    return Workspace(tmp_path / "my shop [1] 100%é").write({"lhp.yaml": "name: shop\n"})


def table(name, *arguments, **options):
    return flowgroup(
        "p", name, files(f"v_{name}", name, *arguments, **options), write(name, f"v_{name}")
    )


def rescued(text):
    return text and {key: value for key, value in json.loads(text).items() if key != "_file_path"}


def test_files_are_loaded_once_and_nothing_in_them_is_lost(project):
    frozen = {"cloudFiles.schemaEvolutionMode": "rescue", "cloudFiles.inferColumnTypes": "true"}
    project.write(
        table("events", "id INT, tags ARRAY<STRING>")
        | table("sheets", "n INT", "csv")
        | table("frozen", **frozen)
        | table("later", "id INT")
        | land("events/day=1/a b.json", {"id": 1, "tags": ["x"], "price": 1.5, "to": {"k": 1}})
        | land("events/day=a%2Fb+/2.json", {"id": "two"})
        | land("frozen/1.json", {"id": 1})
        | {f"{VOLUME}/sheets/1.csv": "\ufeffn,code\r\n1,007\r\n".encode()}
    )
    assert "no files in volumes/main/raw/landing/later" in project.run("run").output
    events = project.rows("SELECT id, tags, price, to, day, _rescued_data FROM events ORDER BY day")
    assert [(*row[:-1], rescued(row[-1])) for row in events] == [
        (1, ["x"], "1.5", '{"k": 1}', "1", None),
        (None, None, None, None, "a/b+", {"id": "two"}),
    ]

    (project.root / VOLUME / "sheets/1.csv").unlink()
    project.write(
        {f"{VOLUME}/sheets/2.csv": "code,extra,n\n008,e,2\n", f"{VOLUME}/sheets/3.csv": "n\n3\n"}
        | land("frozen/2.json", {"id": 2, "new": "n"})
        | land("later/old.json", {"id": 9})
        | land("events/day=3/old.json", {"id": 3})
    )
    os.utime(project.root / VOLUME / "events/day=3/old.json", (1e9, 1e9))
    project.run("run")
    assert project.rows("SELECT n, code, extra FROM sheets ORDER BY n") == [
        (1, "007", None),
        (2, "008", "e"),
        (3, None, None),
    ]
    frozen = project.rows("SELECT * FROM frozen ORDER BY id")
    assert [(id, rescued(text)) for id, text in frozen] == [(1, None), (2, {"new": "n"})]
    counts = "SELECT (SELECT count(*) FROM events), (SELECT sum(id) FROM later)"
    assert project.rows(counts) == [(3, 9)]

    moved = Workspace(shutil.move(project.root, project.root.with_name("moved")))
    assert "folder has moved" in moved.run("run --select events").output
    assert moved.rows(counts) == [(3, 9)]


def test_surplus_cells_other_encodings_and_new_nested_fields(project):
    nested = files("v", "nested", **{"cloudFiles.inferColumnTypes": "true"})
    latest = write("nested", "v", mode="cdc", cdc_config={"keys": ["id"], "sequence_by": "id"})
    project.write(
        table("wide", "", "csv", encoding="ISO-8859-1")
        | table("strict", "", "csv", mode="DROPMALFORMED")
        | flowgroup("p", "nested", nested, latest)
        | {f"{VOLUME}/wide/1.csv": "id,größe\n1,é,more\n".encode("latin-1")}
        | {f"{VOLUME}/strict/1.csv": "id\n1\n", f"{VOLUME}/strict/2.csv": "id,name\n2,b\n"}
        | land("nested/1.json", {"id": 1, "to": {"a": 1}})
    )
    assert "CSV files of different widths" in project.run("run", exit=1).output
    [(*cells, surplus)] = project.rows("SELECT * FROM wide")
    assert (cells, rescued(surplus)) == (["1", "é"], {"_c2": "more"})
    project.write(land("nested/2.json", {"id": 2, "to": {"b": 2}})).run("run --select nested")
    found = project.rows("SELECT to FROM nested ORDER BY id")
    assert found == [({"a": 1, "b": None},), ({"a": None, "b": 2},)]


def test_a_file_that_lands_as_the_run_begins_is_not_read_with_the_header_of_another(project):
    late = project.root / VOLUME / "sheets/2.csv"
    step = {"name": "lands", "type": "transform", "transform_type": "python", "readMode": "stream"}
    step |= {"source": "v", "target": "w", "module_path": "lands.py", "function_name": "lands"}
    project.write(
        flowgroup("p", "g", files("v", "sheets", None, "csv"), step, write("sheets", "w"))
        | {f"{VOLUME}/sheets/1.csv": "n,code\n1,a\n"}
        | {
            "lands.py": f"""
                import pathlib

                def lands(df, spark, parameters):
                    pathlib.Path({str(late)!r}).write_text("code,n\\nb,2\\n")
                    return df
            """
        }
    )
    assert "2.csv landed as the run began" in project.run("run", exit=1).output
    project.run("run")
    assert project.rows("SELECT n, code FROM sheets ORDER BY n") == [("1", "a"), ("2", "b")]


def test_what_cannot_be_loaded_is_named(project):
    strict = {"cloudFiles.schemaEvolutionMode": "failOnNewColumns"}
    project.write(
        table("nothing")
        | table("skips", "", "csv", skipRows="2")
        | table("strict", **strict)
        | table("fresh", **{"cloudFiles.includeExistingFiles": "false"})
        | land("strict/1.json", {"id": 1})
        | land("fresh/1.json", {"id": 1})
    )
    output = project.run("run", exit=1).output
    assert "LHP-RUN-010" in output and "pipelines/p/nothing.yaml:4" in output
    assert "the option `skipRows` cannot run" in output
    project.write(land("strict/2.json", {"id": 2, "more": 1}) | land("fresh/2.json", {"id": 2}))
    assert "new columns: more" in project.run("run --select strict,fresh", exit=1).output
    assert project.rows("SELECT s.id, f.id FROM strict s, fresh f") == [("1", "2")]

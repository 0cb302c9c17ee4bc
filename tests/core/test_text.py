"""Any text arrives unchanged, and files count the same however they were saved."""

import ast

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st

from lhp.emit import literals, yaml_text
from lhp.expand import python_text
from lhp.expand.tokens import Tokens
from tests.core.contract import Declared, check_python, resources
from tests.support import BUNDLE, flowgroup, load, write

AWKWARD = st.sampled_from(
    ['"', "'", "\\", "{", "}", "\n", "\r", '"""', "%", " ", "#", "é", "漢", "x" * 40]
)
ANY_TEXT = st.lists(AWKWARD | st.text(max_size=4), min_size=1, max_size=8).map("".join).filter(bool)
TEXT = ANY_TEXT.filter(lambda text: "${" not in text)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(ANY_TEXT, inner, max_size=4),
    max_leaves=10,
)


@given(DATA)
def test_a_literal_is_its_value_as_black_writes_it(value):
    code = f"def f():\n    {literals.assignment('value', value)}\n    return value\n"
    check_python(code)
    exec(code, scope := {})
    assert scope["f"]() == value


@given(ANY_TEXT)
def test_a_block_string_is_its_text(text):
    assert ast.literal_eval(literals.block_string(text)) == text


@given(DATA)
def test_yaml_is_its_value(value):
    assert yaml.safe_load(yaml_text.dump({"value": value})) == {"value": value}


@pytest.mark.parametrize("text", ["1e3", "0o17", "08", "y", "N", "1_000"])
def test_yaml_quotes_what_the_databricks_cli_would_not_read_as_text(text):
    assert yaml_text.dump([text]) == f"- '{text}'\n"


@given(text=TEXT)
def test_any_text_reaches_the_code_and_the_bundle(project, text):
    source = {"type": "delta", "table": "a.b.c", "options": {"nullValue": text}}
    table = write("t", "v", comment=text, table_properties={text: text})
    settings = {"catalog": "a", "schema": "b", "tags": {text: text}, "configuration": {"k": text}}
    project.write(BUNDLE | {"config/pipeline_config.yaml": {"project_defaults": settings}})
    project.write(flowgroup("p", "g", load("v", source=source, description=text), table))
    project.run("generate -e dev")
    code = check_python((project.root / "generated/dev/p/g.py").read_bytes().decode())
    assert code.spark_calls("options") == [{"nullValue": text}]
    assert code.of("temporary_view")[0]["comment"] == text
    (created,) = code.of("create_streaming_table")
    assert (created["comment"], created["table_properties"]) == (text, {text: text})
    pipeline = resources(project.root)["p_pipeline"]
    assert (pipeline["tags"], pipeline["configuration"]["k"]) == ({text: text}, text)


@given(text=TEXT)
def test_any_sql_reaches_spark(project, text):
    sql = "SELECT '" + text.replace("\\", "\\\\").replace("'", "\\'") + "' AS a"
    project.write(flowgroup("p", "g", write("t", None, "materialized_view", sql=sql)))
    assert check_python(project.compile().flowgroups[0].code).spark_calls("sql") == [(sql,)]


@given(value=TEXT, quote=st.sampled_from(["'", '"', '"""']), prefix=st.sampled_from(["", "f"]))
def test_a_token_stays_text_in_users_python(value, quote, prefix):
    assume("\0" not in value)
    tokens = Tokens("dev", "", {"token": value}, {})
    code = python_text.substitute(f"result = {prefix}{quote}<${{token}}>{quote}", tokens)
    exec(code, scope := {})
    assert scope["result"] == f"<{value}>"


def test_a_secret_stays_text_in_a_sql_string(project):
    sql = "SELECT '${secret:s/k}' -- ${secret:s/other}"
    project.write(flowgroup("p", "g", write("t", None, "materialized_view", sql=sql)))
    code = project.compile().flowgroups[0].code
    awkward = code.replace('dbutils.secrets.get(scope="s", key="k")', '"it\'s"')
    assert check_python(code).spark_calls("sql") == [("SELECT '<s/k>' -- ${secret:s/other}",)]
    assert Declared(awkward).spark_calls("sql") == [("SELECT 'it\\'s' -- ${secret:s/other}",)]


def test_secrets_in_python_leave_comments_and_docstrings_alone():
    code = '"""${secret:s/a}"""\n# ${secret:s/b}\nn = 2\nurl = f"{n}:${secret:s/c}/{n!r:>2}"\n'
    tokens = Tokens("dev", "", {}, {})
    result = python_text.look_up_secrets(python_text.substitute(code, tokens), tokens)
    assert result.startswith('"""${secret:s/a}"""\n# ${secret:s/b}\n')
    exec(result, scope := {"dbutils": check_python("").dbutils})
    assert scope["url"] == "2:<s/c>/ 2"


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
    ],
    ids=["byte order mark", "CRLF", "CR"],
)
def test_files_as_people_save_them(every_kind, save):
    clean = every_kind.compile().plan.files
    every_kind.write({name: save(data) for name, data in every_kind.snapshot().items()})
    assert every_kind.compile().plan.files == clean


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named_as_the_cause(project, encoding):
    project.write({"pipelines/a.yaml": "pipeline: p\nflowgroup: caf\xe9\n".encode(encoding)})
    output = project.run("validate", exit=1).output
    assert "UTF-8" in output and "pipelines/a.yaml:" in output

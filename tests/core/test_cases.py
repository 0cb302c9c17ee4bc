import ast
import re

import pytest
import yaml

from tests.core.contract import check_python, resources
from tests.support import REPOSITORY

CASES = sorted((REPOSITORY / "tests/cases/projects").glob("*.yaml"))


def holds(whole, part):
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(holds(whole.get(k), v) for k, v in part.items())
    if isinstance(part, list):
        return isinstance(whole, list) and all(any(holds(w, p) for w in whole) for p in part)
    return type(whole) is type(part) and whole == part


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_case(project, file):
    case = yaml.safe_load(file.read_bytes())
    project.write({name: text.encode() for name, text in case["files"].items()})
    for command in [case["run"]] if isinstance(case["run"], str) else case["run"]:
        before = project.snapshot()
        result = project.run(command, exit=None)
    after = project.snapshot()

    assert result.exit_code in case["exit"], result.output
    for name in case.get("kept", ()):
        assert after[name] == before[name]
    for word in case.get("says", ()):
        assert word in result.output
    for name in case.get("points_at", ()):
        assert re.search(rf"{re.escape(name)}:\d+:\d+", result.output)
    if result.exit_code:
        assert after == before
        return

    made = {n: data.decode() for n, data in after.items() if n not in case["files"]}
    code = {name: text for name, text in made.items() if name.endswith(".py")}
    nodes = [node for text in code.values() for node in ast.walk(ast.parse(text))]
    strings = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    texts = [*code.values(), *strings]
    for text in case.get("python_strings", ()):
        assert any(text in string for string in strings)
    for pattern in case.get("python_matches", ()):
        assert any(re.search(pattern, text) for text in texts)
    for pattern in case.get("python_lacks", ()):
        assert not any(re.search(pattern, text) for text in texts)
    for name, text in code.items():
        if "custom_python_functions" not in name:
            check_python(text)

    bundle = resources(project.root)
    for part in case.get("resource_has", ()):
        assert any(holds(body, part) for body in bundle.values())
    for text in case.get("resource_mentions", ()):
        assert text in str(bundle)
    for text in case.get("resource_lacks", ()):
        assert text not in str(bundle)

    project.run(f"{command} --no-cache")
    assert project.snapshot() == after

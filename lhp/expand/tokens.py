"""The `${tokens}` and `${secret:...}` references of one environment."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from lhp.codes import expansion as codes
from lhp.codes import files as file_codes
from lhp.codes import shape
from lhp.diagnostics import Problem, suggest
from lhp.model import Origin, Secret, SecretText
from lhp.project.conform import conform
from lhp.project.files import MAX_FILE_BYTES
from lhp.project.layout import Project
from lhp.project.site import Site, TextKind, TextProblem, dig
from lhp.project.yaml_reader import MAX_DEPTH

REFERENCE = re.compile(r"([$%]?)\{([^{}\n]+)\}")
_NAME = re.compile(r"[^\W\d][\w-]*(\[[^\[\]]+\])*")
_NAME_PART = re.compile(r"[\w.`/:-]*")
_SQL_TEXT = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|/\*.*?\*/""", re.S)


class Tokens:
    def __init__(
        self, env: str, file: str, values: dict[str, Any], secrets: dict[str, Any]
    ) -> None:
        self.env, self.file, self.secrets = env, file, secrets
        self.values = {"workspace_env": env, "logical_env": env, **values}
        self.origins: dict[str, Origin] = {}
        self._resolved: dict[tuple[str, TextKind], Any] = {}
        self._open: list[str] = []
        self.was_specific = False
        """`OpenTokens` sets it on giving a value on which the environments differ."""

    @classmethod
    def load(cls, project: Project, env: str) -> Tokens:
        file = project.environments.get(env)
        if file is None:
            if project.environments or not re.fullmatch(r"[\w-]+", env):
                suggestion = suggest(env, project.environments)
                raise Problem(codes.NO_ENVIRONMENT(None, env=env, suggestion=suggestion))
            return cls(env, f"substitutions/{env}.yaml", {}, {})
        data, origin = project.files.document(file)
        data = conform(Site(data, origin), "substitutions", project.warnings)
        others = [key for key in data if key not in ("global", "secrets")]
        if others and env not in others:
            found = others[0]
            raise Problem(
                codes.NO_ENVIRONMENT_BLOCK(origin.at(found), file=file, found=found, env=env)
            )
        if not isinstance(data.get(env, {}), dict):
            words = {"key": env, "wanted": "a mapping", "found": repr(data[env])}
            raise Problem(shape.WRONG_TYPE(origin.at(env), (), **words))
        blocks = {name: data.get(name, {}) for name in ("global", env)}
        tokens = cls(env, file, blocks["global"] | blocks[env], data.get("secrets", {}))
        tokens.origins = {
            key: origin.at(name, key) for name, block in blocks.items() for key in block
        }
        for key in ("scopes", "default_scope"):
            if dig(tokens.values, ("secrets", key)):
                advice = "Put `secrets` at the top of the file, beside the environment's block."
                origin = tokens.origins["secrets"].at(key)
                project.warnings.append(shape.IGNORED(origin, key=key, advice=advice))
        tokens._refuse_cycles()
        return tokens

    def _refuse_cycles(self) -> None:
        for name, origin in self.origins.items():
            try:
                self.resolve(f"${{{name}}}", "free")
            except TextProblem as problem:
                if problem.rule in (codes.TOKEN_CYCLE, file_codes.PAST_LIMIT):
                    raise problem.at(origin) from None

    def knows(self, name: str) -> bool:
        return name.partition("[")[0] in self.values

    def resolve(self, text: str, kind: TextKind) -> Any:
        """The text with its tokens filled in. A lone token may give a list or mapping."""
        key = (text, kind)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(text, kind)
        return self._resolved[key]

    def _resolve(self, text: str, kind: TextKind) -> Any:
        quoted = [m.span() for m in _SQL_TEXT.finditer(text)] if kind == "sql" else []
        parts: list[str | Secret] = []
        done = passed = 0
        for match in REFERENCE.finditer(text):
            while passed < len(quoted) and quoted[passed][1] <= match.start():
                passed += 1
            inside = passed < len(quoted) and quoted[passed][0] < match.start()
            opener = text[quoted[passed][0]] if inside else ""
            try:
                value = self._replacement(match, kind, lenient=inside or kind == "free")
                if isinstance(value, dict | list):
                    if match[0] == text:
                        return value
                    raise TextProblem(codes.NOT_TEXT, token=match[0])
            except TextProblem as problem:
                if opener in ("-", "/"):
                    continue
                problem.line = text.count("\n", 0, match.start()) + 1 if "\n" in text else 0
                raise
            if isinstance(value, SecretText) and opener in ("-", "/"):
                continue
            parts.append(text[done : match.start()])
            for part in value.parts if isinstance(value, SecretText) else (value,):
                if isinstance(part, Secret) and opener in ("'", '"'):
                    part = Secret(part.scope, part.key, in_sql_string=True)
                parts.append(part)
            done = match.end()
        return _joined([*parts, text[done:]])

    def _replacement(self, match: re.Match[str], kind: TextKind, lenient: bool) -> Any:
        sigil, name = match.groups()
        if sigil == "$" and name.startswith("secret:"):
            return self.secret(name.removeprefix("secret:"))
        if self.knows(name) and sigil != "%":
            return self.value(name, kind)
        if self.knows(name) and lenient:  # as in LIKE '%{token}%'
            return _joined(["%", self.value(name, kind)])
        if not _NAME.fullmatch(name) or (lenient and sigil != "$"):
            return match[0]
        if sigil == "%":
            raise TextProblem(codes.UNRESOLVED_VARIABLE, token=match[0])
        return self.missing(match[0], name, self.values)

    def missing(self, token: str, name: str, choices: Iterable[str]) -> str:
        suggestion = suggest(name, choices)
        raise TextProblem(
            codes.UNRESOLVED_TOKEN, token=token, suggestion=suggestion, file=self.file
        )

    def value(self, name: str, kind: TextKind) -> Any:
        first, *keys = name.split("[")
        value = self.values[first]
        for key in (key.strip("]'\"") for key in keys):
            index = int(key) if isinstance(value, list) and key.isdecimal() else key
            choices = value if isinstance(value, dict) else ()
            if (value := dig(value, (index,))) is None:
                return self.missing(f"${{{name}}}", key, choices)
        if not isinstance(value, str):
            return "" if value is None else value
        if name in self._open:
            raise TextProblem(codes.TOKEN_CYCLE, path=" → ".join([*self._open, name]))
        if len(self._open) >= MAX_DEPTH:
            raise TextProblem(file_codes.PAST_LIMIT, what="the nesting of tokens", limit=MAX_DEPTH)
        self._open.append(name)
        try:
            return self.resolve(str(value), "free")
        finally:
            self._open.pop()

    def secret(self, reference: str) -> SecretText:
        scope, slash, key = reference.strip().partition("/")
        if not slash:
            scope, key = self.secrets.get("default_scope", ""), scope
        if not scope or not key:
            raise TextProblem(codes.BAD_SECRET, token=f"${{secret:{reference}}}")
        scope = self.secrets.get("scopes", {}).get(scope, scope)
        return SecretText((Secret(str(self.resolve(scope, "name")), key),))


class OpenTokens(Tokens):
    """No environment in particular: tokens that are parts of names stay as they are written.

    Any other token takes its value from the first environment, and `was_specific` says so.
    """

    def __init__(self, environments: list[Tokens]) -> None:
        values = {
            name: value for env in reversed(environments) for name, value in env.values.items()
        }
        super().__init__("", "substitutions/", values, {"default_scope": "default"})
        self.environments = environments
        self._specific: set[tuple[str, TextKind]] = set()
        self._lookups = 0
        self._everywhere: dict[str, list[Any]] = {}

    @classmethod
    def of(cls, project: Project) -> OpenTokens:
        return cls([Tokens.load(project, env) for env in sorted(project.environments)])

    def resolve(self, text: str, kind: TextKind) -> Any:
        key = (text, kind)
        if key not in self._resolved:
            before = self._lookups
            super().resolve(text, kind)
            if self._lookups != before:
                self._specific.add(key)
        if key in self._specific:
            self.was_specific = True
        return self._resolved[key]

    def missing(self, token: str, name: str, choices: Iterable[str]) -> str:
        return token if token.startswith("$") else f"${token}"

    def value(self, name: str, kind: TextKind) -> Any:
        if name not in self._everywhere:
            self._everywhere[name] = []
            for env in self.environments:
                with suppress(TextProblem):
                    self._everywhere[name] += [env.value(name, kind)] if env.knows(name) else []
        values = self._everywhere[name]
        is_name = all(type(v) is str and _NAME_PART.fullmatch(v) for v in values)
        if not values or (is_name and kind != "setting"):
            return f"${{{name}}}"
        self._lookups += any(value != values[0] for value in values)
        return values[0]


def _joined(parts: list[Any]) -> str:
    texts = [part for part in parts if type(part) is not Secret]
    if sum(map(len, texts)) > MAX_FILE_BYTES:
        raise TextProblem(file_codes.PAST_LIMIT, what="the text with its tokens", limit="16 MB")
    if len(texts) == len(parts):
        return "".join(map(str, texts))
    merged: list[str | Secret] = []
    for part in filter(None, parts):
        if merged and isinstance(part, str) and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part)
    return SecretText(tuple(merged))

"""Files of expectations, in each of their three forms."""

from __future__ import annotations

from lhp.codes import expansion, shape
from lhp.diagnostics import Problem
from lhp.kinds.build import Build
from lhp.model import Origin, SecretText
from lhp.project.site import Site

DECORATORS = {"warn": "expect_all", "drop": "expect_all_or_drop", "fail": "expect_all_or_fail"}


def read_expectations(build: Build, *key: str) -> dict[str, dict[str, str]]:
    """Conditions by name, under `warn`, `drop` and `fail`."""
    site = build.data_file(*key)
    if isinstance(site.data, dict) and "expectations" in site.data:
        site = Site(site.data["expectations"], site.at("expectations"), site.tokens)
    rules = _by_condition(build, site) if isinstance(site.data, dict) else _listed(build, site)
    if not rules:
        advice = "The file holds no expectation."
        build.report(shape.IGNORED, *key, key=key[-1], advice=advice)
    grouped: dict[str, dict[str, str]] = {}
    for name, condition, action, origin in rules:
        if any(group.get(name, condition) != condition for group in grouped.values()):
            raise Problem(expansion.DEFINED_TWICE(origin, what="the expectation", name=name))
        grouped.setdefault(action, {})[name] = condition
    return grouped


def _listed(build: Build, site: Site) -> list[tuple[str, str, str, Origin]]:
    rules = []
    for index, rule in enumerate(build.conform(site, "expectations")):
        condition = rule.get("expression") or rule["constraint"]
        name = rule.get("name") or rule.get("message") or f"Constraint failed: {condition}"
        action = (
            rule.get("action")
            or rule.get("failureAction")
            or rule.get("type", "").partition("_or_")[2]
        )
        rules.append((name, condition, action or "warn", site.at(index)))
    return rules


def _by_condition(build: Build, site: Site) -> list[tuple[str, str, str, Origin]]:
    rules = []
    # The conditions are keys, whose tokens follow the rules of SQL.
    for written, settings in site.data.items():
        origin = site.at(written)
        condition = build.context.resolve(written, "sql", origin)
        if isinstance(condition, SecretText):
            raise Problem(expansion.EXPOSED_SECRET(origin, key="an expectation"))
        rule = build.conform(Site(settings or {}, origin, site.tokens), "expectations#rule")
        rules.append(
            (rule.get("name", condition), str(condition), rule.get("action", "warn"), origin)
        )
    return rules

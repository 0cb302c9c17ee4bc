"""Every problem that lhp reports, with its wording. A code never changes its meaning."""

from __future__ import annotations

from importlib import import_module

from lhp.diagnostics import Rule


def all_rules() -> list[Rule]:
    from pkgutil import iter_modules

    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    rules = {item for module in modules for item in vars(module).values() if isinstance(item, Rule)}
    return sorted(rules, key=lambda rule: rule.code)

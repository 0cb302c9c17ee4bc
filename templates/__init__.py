"""Jinja templates for everything that lhp emits."""

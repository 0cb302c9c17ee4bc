"""Compares two compilations by meaning."""

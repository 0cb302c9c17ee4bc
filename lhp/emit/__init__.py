"""Turns the compiled project into files. Only `writer` touches the disk."""

"""Writes the parts of the manual that come from `--help` and from docstrings."""

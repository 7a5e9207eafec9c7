"""Maintainers' scripts, and helpers shared by the tests and benchmarks. Not in the wheel."""

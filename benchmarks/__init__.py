"""Benchmarks of the course against other libraries: `python -m benchmarks`."""

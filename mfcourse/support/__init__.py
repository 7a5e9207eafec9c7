"""Utilities for the rest of the package: validation, threads, progress and file output."""

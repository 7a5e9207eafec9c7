"""Lesson 03: eigendecomposition."""

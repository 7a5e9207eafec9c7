"""Lesson 05: low-rank approximation."""

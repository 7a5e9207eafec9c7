"""Lesson 04: the geometry of the SVD."""

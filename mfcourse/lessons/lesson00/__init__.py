"""Lesson 00: the million-dollar matrix."""

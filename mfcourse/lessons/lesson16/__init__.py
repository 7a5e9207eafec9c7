"""Lesson 16: matrix completion and robust PCA."""

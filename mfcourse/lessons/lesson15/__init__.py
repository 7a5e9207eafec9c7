"""Lesson 15: PCA on real data."""

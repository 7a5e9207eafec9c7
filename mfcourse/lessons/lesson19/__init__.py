"""Lesson 19: how eigenvalues and the SVD are computed."""

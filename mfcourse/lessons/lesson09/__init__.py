"""Lesson 09: your own recommender."""

"""Lesson 08: rating prediction."""

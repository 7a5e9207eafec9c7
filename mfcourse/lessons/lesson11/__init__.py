"""Lesson 11: computing it at scale."""

"""Lesson 07: comedy or horror."""

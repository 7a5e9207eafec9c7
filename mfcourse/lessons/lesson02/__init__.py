"""Lesson 02: spaces, bases and linear maps."""

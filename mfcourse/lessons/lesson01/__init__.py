"""Lesson 01: matrix operations."""

"""Lesson 14: least squares and the pseudoinverse."""

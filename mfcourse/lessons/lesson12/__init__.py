"""Lesson 12: Bayesian factorisation."""

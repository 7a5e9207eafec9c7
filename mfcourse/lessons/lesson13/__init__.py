"""Lesson 13: solving equations with LU, Cholesky and QR."""

"""Lesson 18: floating point, stability and Householder QR."""

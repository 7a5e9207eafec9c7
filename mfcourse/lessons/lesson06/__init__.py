"""Lesson 06: image denoising."""

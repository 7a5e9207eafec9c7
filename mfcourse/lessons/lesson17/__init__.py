"""Lesson 17: embeddings and low rank in neural networks."""

"""Printable quizzes from the question generators, and exam papers from a Markdown file."""

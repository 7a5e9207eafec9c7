"""The exercise checker. Each lesson's exercises are in `lessons/lessonNN/checks.py`."""

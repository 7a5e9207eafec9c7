"""Lesson 10: texts and topics."""

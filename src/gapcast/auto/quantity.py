"""Kinds of quantity."""

QUANTITIES = ("auto", "level", "amount", "counter", "angle", "class")

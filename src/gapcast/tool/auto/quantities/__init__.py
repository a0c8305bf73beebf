"""Kinds of quantity. Each has its signs in the readings, a way to the models' scale and back, and its limits."""

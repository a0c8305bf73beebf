"""Forecasters for incomplete series, and the ensemble rules they are built from."""

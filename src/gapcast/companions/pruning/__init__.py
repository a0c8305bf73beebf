"""Rank-based pruning of forecasting ensembles (Ma, Dai and others 2015)."""

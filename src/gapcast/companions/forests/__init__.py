"""Autoregressive forests for classifying multivariate series (Tuncel and Baydogan 2018)."""

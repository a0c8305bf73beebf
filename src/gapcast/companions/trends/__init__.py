"""Robust estimators of a trend (Kalina, Vidnerova and Tichavsky 2021)."""

"""Dynamic Bayesian networks for road indicators (Kuhi, Korbe Kaare and Koppel 2015)."""

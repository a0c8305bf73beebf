"""The default forecaster: several members, weighed by their errors from past origins."""

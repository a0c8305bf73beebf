"""The experiments, claims and charts that are particular to the dissertation."""

"""Read a series from a file as agencies, loggers and spreadsheets write it, and write results as CSV."""

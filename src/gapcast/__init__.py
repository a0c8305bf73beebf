"""Fill and forecast incomplete time series."""

"""One-step forecasting networks. Each trains on a complete, standardised series."""

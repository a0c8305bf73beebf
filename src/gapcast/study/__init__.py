"""What the notebooks share: series, masks, indices, the trial runner, verdicts and output."""

"""The default fill and the default forecast, over what both need: periods, scale, glitches and one result."""

# The overview computes nothing, so it has no smaller size.

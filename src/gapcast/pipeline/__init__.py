"""What make calls: running a notebook, its stamps, verifying, the book and the report on a file."""

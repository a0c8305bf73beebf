"""Times onto a regular grid."""

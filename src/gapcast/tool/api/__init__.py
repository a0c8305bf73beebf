"""The pandas interface: users' series in, labelled results out."""

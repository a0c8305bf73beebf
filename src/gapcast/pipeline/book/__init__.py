"""The offline book: the executed notebooks and the docs, as Sphinx builds them with docs/conf.py."""

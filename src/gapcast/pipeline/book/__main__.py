"""`make site`."""

import sys

from gapcast.pipeline.book.site import build_book
from gapcast.study import paths

if failure := build_book(paths.BUILD / "site"):
    sys.exit(failure)
print("The book is at build/site/index.html")

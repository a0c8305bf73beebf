"""Sphinx settings for the offline book, which gapcast.pipeline.book builds."""

project = html_title = "gapcast"
author = copyright = "The gapcast maintainers"
extensions = ["myst_nb", "sphinx-mathjax-offline"]
exclude_patterns = [".doctrees", "docs/examples"]

myst_enable_extensions = ["dollarmath", "amsmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_render_markdown_format = "myst"

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "secondary_sidebar_items": [], "navbar_persistent": []}
html_context = {"default_mode": "light"}
html_copy_source = html_show_copyright = False
html_show_search_summary = False  # a browser cannot fetch the excerpts from disk
html_static_path = ["book.css"]
html_css_files = ["book.css"]

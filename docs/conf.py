"""Sphinx settings for the offline book, which gapcast.pipeline.book builds."""

import re

from docutils import nodes

project = html_title = "gapcast"
author = copyright = "The gapcast maintainers"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_copybutton", "sphinx-mathjax-offline"]
root_doc = "notebooks/00_overview"
exclude_patterns = [".doctrees"]
suppress_warnings = ["myst.header"]  # a reader's notebook may skip a level of heading

myst_enable_extensions = ["dollarmath", "amsmath"]
myst_dmath_double_inline = True  # as in Jupyter, $$ needs no blank line before it
myst_heading_anchors = 3
nb_execution_mode = "off"

# Of a block with prompts, the button copies only what the reader would type.
copybutton_prompt_text = r"\$ |>>> |\.\.\.(?: |$)"
copybutton_prompt_is_regexp = True
copybutton_line_continuation_character = "\\"

default_role = "py:obj"  # a name in backticks leads to its entry, if it has one
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
napoleon_numpy_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "use_fullscreen_button": False, "navbar_persistent": []}
html_context = {"default_mode": "auto"}
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_show_search_summary = False  # a browser cannot fetch the excerpts from disk
html_static_path = ["book.css", "book.js"]
html_css_files = ["book.css"]
html_js_files = ["book.js"]


def is_whole(tex):
    """Whether it closes all that it opens."""
    tokens = re.findall(r"\\[a-zA-Z]+|\\?.", tex)
    pairs = [("{", "}"), (r"\begin", r"\end"), (r"\left", r"\right")]
    return all(tokens.count(opening) == tokens.count(closing) for opening, closing in pairs)


def part_equations(app, doctree):
    r"""Equations set side by side with \qquad become separate ones, which can wrap. MathJax 3 breaks no lines."""
    for block in list(doctree.findall(nodes.math_block)):
        parts = [part.strip() for part in block.astext().split(r"\qquad")]
        if len(parts) > 1 and all(map(is_whole, parts)):
            equations = [nodes.math_block(part, part, **block.attributes) for part in parts]
            block.replace_self(nodes.container("", *equations, classes=["gapcast-equations"]))


def keep_prose(app, what, name, thing, options, lines):
    """Napoleon would take for a type the words before a property's colon, so it is given an empty type."""
    if what == "property" and lines:
        lines[0] = f": {lines[0]}"


def skip_routing(app, what, name, thing, skip, options):
    """scikit-learn adds such methods to each estimator."""
    return skip or name.endswith("_request")


def setup(app):
    app.connect("autodoc-skip-member", skip_routing)
    app.connect("autodoc-process-docstring", keep_prose, priority=400)
    app.add_crossref_type("output", "output", objname="Numbered as in the dissertation")
    app.connect("doctree-read", part_equations)

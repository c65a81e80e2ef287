"""The Sphinx configuration for `make docs`."""

from fastonmi import __version__

project, release = "fastonmi", __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_show_copyright = "furo", False
myst_heading_anchors = 3
default_role = "code"  # The docstrings mark code with single backticks, as in Markdown.
autodoc_typehints, autodoc_member_order = "none", "bysource"
napoleon_use_param = False  # True would split a combined entry such as "X, Y" into two parameters.
napoleon_custom_sections = [("See Also", "notes")]  # Render these sections as prose instead of cross-references.

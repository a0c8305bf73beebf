"""A figure that a journal will take."""

from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure


class PaperFigure(Figure):
    """As PDF or PostScript it embeds TrueType fonts. Many publishers refuse matplotlib's default, Type 3."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)

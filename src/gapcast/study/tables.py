"""A table as its reader sees it: in a notebook, as plain text, or in a paper."""

import re
from collections.abc import Iterable

import pandas as pd

STAR = " ★"
# What pdflatex cannot set as it stands.
LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {"★": r"$\star$", "±": r"$\pm$", "−": "$-$", "′": "$'$", "≥": r"$\geq$", "≤": r"$\leq$", "†": r"$\dagger$"}
    | {"α": r"$\alpha$", "β": r"$\beta$", "δ": r"$\delta$", "κ": r"$\kappa$", "σ": r"$\sigma$", "✓": r"$\surd$"}
)


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, with no exponent on large numbers."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:g}"


def starred(scores: pd.Series, cells: pd.Series | None = None, *, best: str = "min") -> pd.Series:
    """The scores, or the `cells` that show them, with a star on the best."""
    cells = scores.map(number) if cells is None else cells
    return cells + (scores == scores.agg(best)).map({True: STAR, False: ""})


def best_of_each(scores: pd.DataFrame, cells: pd.DataFrame | None = None, *, best: str = "min") -> pd.DataFrame:
    """The same for each column of a table."""
    return scores.apply(lambda column: starred(column, None if cells is None else cells[column.name], best=best))


def as_html(table: pd.DataFrame, ids: Iterable[str] = ()) -> str:
    """`ids` let links point at the rows."""
    html = _cells(table).to_html(index=False, border=0)
    for name in ids:
        html = html.replace("<tr>", f'<tr id="{name}">', 1)
    return html


def as_text(table: pd.DataFrame) -> str:
    return _cells(table).to_string(index=False)


def as_latex(table: pd.DataFrame) -> str:
    """A tabular with booktabs rules."""
    cells = _cells(table)
    label_columns = cells.shape[1] - table.shape[1]
    alignment = "l" * label_columns + "r" * table.shape[1]
    opening = r"\begin{tabular}{" + alignment + "}"
    head = _latex_row(cells.columns)
    body = map(_latex_row, cells.to_numpy())
    return "\n".join([opening, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def with_caption(tabular: str, caption: str, label: str) -> str:
    if not re.fullmatch(r"[\w:.-]*", label):
        raise ValueError(f"a label may hold only letters, digits and the signs _ : . -, not {label!r}")
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{latex_text(caption)}}}"]
    if label:
        lines.append(rf"\label{{{label}}}")
    return "\n".join([*lines, tabular + r"\end{table}", ""])


def latex_text(text: str) -> str:
    return text.translate(LATEX)


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(map(latex_text, cells)) + r" \\"


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    """Text under one row of headings. Named index levels become columns, and an outer label is not repeated."""

    def text(value: object) -> str:
        if pd.isna(value):
            return ""
        return number(value) if isinstance(value, float) else str(value)

    def heading(column: object) -> str:
        levels = column if isinstance(column, tuple) else (column,)
        return ", ".join(filter(None, map(text, levels)))

    flat = table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
    cells = flat.astype(object).map(text)
    for level in reversed(range(table.index.nlevels - 1)):
        outer = cells.iloc[:, : level + 1]
        repeated = outer.eq(outer.shift()).all(axis=1)
        cells.iloc[repeated.to_numpy(), level] = ""
    return cells.set_axis([heading(column) for column in cells.columns], axis=1)

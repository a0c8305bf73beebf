"""A benchmark's results: a ranked table, the effect against each rival, and their plots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from gapcast.study import charts, style, tables
from gapcast.study.indices import CASE, require_scores
from gapcast.study.scores import METRICS
from gapcast.study.verdicts import TAIL, holm, judge

PLAINEST = ("linear", "last-value")
IN_UNITS = ("mse", "mae", "crps")  # of the series, so that a mean over several series says nothing
SPELL = 3  # horizons: long enough that one spell of forecasts says little about the next
HEADINGS = {"series": "Series", "gaps": "Gaps", "rate": "Hidden (%)"}


@dataclass(frozen=True, repr=False, eq=False)
class Board:
    """What `benchmark` returns. With one series its intervals are over the runs; with several, over the series."""

    trials: pd.DataFrame
    metric: str = "mse"

    @property
    def runs(self) -> pd.DataFrame:
        """A row per series, kind of gap, rate, run and method, with its scores."""
        return self.trials.drop(columns=["wins", "errors"], errors="ignore")

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The metric's scores, with a row per mask and a column per method."""
        require_scores(self.trials, self.metric)
        return self.trials.pivot_table(self.metric, list(CASE), "method", sort=False)

    @property
    def base(self) -> str:
        """The method that errors are relative to: linear interpolation or the last value, or else the first rival."""
        return next((name for name in PLAINEST if name in self.errors), self.errors.columns[0])

    @property
    def sample(self) -> str:
        """What the intervals are over: "series" or "run"."""
        return "series" if self.trials["series"].nunique() > 1 else "run"

    def where(self, **labels: str | float | Iterable[str | float]) -> "Board":
        """A part of the board, such as `where(gaps="outages")` or `where(series="Sunspots", rate=[10, 20])`."""
        kept = self.trials
        for column, wanted in labels.items():
            several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
            kept = kept[kept[column].isin(wanted if several else [wanted])]
            if kept.empty:
                raise ValueError(f"no {column} is {wanted!r}; there are {self.trials[column].unique().tolist()}")
        return replace(self, trials=kept)

    def scored_by(self, metric: str) -> "Board":
        """The same trials, ranked by "mse", "mae", "mase" or "crps"."""
        if metric not in METRICS:
            raise ValueError(f"there is no metric {metric!r}; choose from {', '.join(METRICS)}")
        return replace(self, metric=metric)

    @property
    def table(self) -> pd.DataFrame:
        """By method, best first: its `relative_error`, from `low` to `high`; its mean `rank`; the cases that it `wins`.

        The relative error is the geometric mean of the method's score over the base's, with its 95% interval. Where
        they apply, there follow the plain mean of the metric, the share `covered` by the 80% interval, and the median
        `seconds` of a call.
        """
        log_ratios = self._logs.sub(self._logs[self.base], axis=0)
        table = np.exp(_intervals(log_ratios)).rename(columns={"effect": "relative_error"})
        table["rank"] = self._case_logs.rank(axis=1).mean()
        table["wins"] = self._case_logs.eq(self._case_logs.min(axis=1), axis=0).sum()
        by_method = self.trials.groupby("method")
        if self.metric not in IN_UNITS or self.sample == "run":
            table[self.metric] = by_method[self.metric].mean()
        if "covered" in self.trials:
            table["covered"] = by_method["covered"].mean()
        if "seconds" in self.trials:
            table["seconds"] = by_method["seconds"].median()  # a mean would count the first call's loading
        return table.sort_values("relative_error", kind="stable")

    def by(self, *columns: str) -> pd.DataFrame:
        """The table of each part of the board, such as `by("rate")` or `by("series", "gaps")`."""
        return pd.concat({key: part.table for key, part in self._parts(columns).items()}, names=list(columns))

    @property
    def by_lead(self) -> pd.DataFrame:
        """The forecasts' mean absolute error, with a row for each step ahead and a column per method.

        Over several series, or if the metric is MASE, each error is first divided by its series' scale, as in MASE.
        """
        if not self._is_of_forecasts:
            raise ValueError("only forecasts have errors by lead")
        errors = pd.DataFrame(self.trials["errors"].tolist(), self.trials["method"])
        if self.sample == "series" or self.metric == "mase":
            errors = errors.mul((self.trials["mase"] / self.trials["mae"]).to_numpy(), axis=0)
        means = errors.groupby("method", sort=False).mean().T
        return means.set_axis(pd.RangeIndex(1, len(means) + 1, name="lead"))

    def versus(self, method: str) -> pd.DataFrame:
        """By rival: the `effect`, log(rival's score / method's score), with its 95% interval from `low` to `high`.

        `p` is the two-sided p value after Holm's correction for the number of rivals, and `verdict` follows from it.
        """
        if method not in self.errors:
            raise ValueError(f"there is no method {method!r}; there are {', '.join(self.errors)}")
        effects = self._logs.drop(columns=method).sub(self._logs[method], axis=0)
        table = _intervals(effects).rename_axis("rival")
        t = table["effect"].abs() / effects.sem().clip(lower=1e-100)
        two_sided = 2 * stats.t.sf(t, len(effects) - 1)
        table["p"] = holm(np.nan_to_num(two_sided, nan=1))  # a sample of one tells nothing apart
        clear = np.where(table["effect"] > 0, "better", "worse")
        return table.assign(verdict=np.where(table["p"] < 2 * TAIL, clear, "not told apart"))

    def plot(self) -> Figure:
        """The mean ranks with their 95% intervals, and the relative errors by rate or, at one rate, with theirs."""
        figure, (left, right) = style.panels(2, height=max(2.6, 0.26 * self.errors.shape[1]))
        mean_ranks = self._case_logs.rank(axis=1).groupby(self.sample).mean()
        ranks = _intervals(mean_ranks).sort_values("effect", ascending=False)
        charts.intervals_by_method(left, ranks.clip(1, len(ranks)))
        left.set(title="Ranks", xlabel="Mean rank (1 is the best)", xlim=(0.5, len(ranks) + 0.5))
        left.locator_params("x", integer=True)
        if self.trials["rate"].nunique() == 1:
            errors = self.table.rename(columns={"relative_error": "effect"})
            charts.intervals_by_method(right, errors.loc[ranks.index])
            right.set(title="Errors", xlabel=self._relative, yticklabels=[])
            return figure
        logs = self._case_logs.sub(self._case_logs[self.base], axis=0)
        for method, by_rate in np.exp(logs.groupby("rate").mean()).items():
            right.plot(by_rate, **style.look(str(method)))
        charts.log_axis(right)
        right.set(title="Errors by rate", xlabel=charts.RATE_LABEL, xticks=logs.index.unique("rate"))
        right.set_ylabel(f"{self._relative}, log scale")
        right.margins(x=0.15)
        return figure

    @property
    def shown(self) -> pd.DataFrame:
        """The table as a reader sees it."""
        table = self.table
        spans = [f"{tables.number(low)} to {tables.number(high)}" for low, high in table[["low", "high"]].to_numpy()]
        shown = {
            f"Relative {self._metric_name}": tables.starred(table["relative_error"]),
            "95% interval": pd.Series(spans, table.index).where(table["low"].notna(), ""),
            "Mean rank": table["rank"].map("{:.1f}".format),
            "Wins": table["wins"],
        }
        if self.metric in table:
            shown[f"Mean {self._metric_name}"] = table[self.metric].map(partial(tables.number, digits=4))
        if "covered" in table:
            shown["In 80% interval"] = table["covered"].map("{:.0%}".format, na_action="ignore")
        if "seconds" in table:
            shown["Seconds"] = table["seconds"].map(partial(tables.number, digits=2), na_action="ignore")
        return pd.DataFrame(shown).rename(index=style.label).rename_axis("Method")

    @property
    def caption(self) -> str:
        """What the table shows, in words."""
        runs = "separate origins" if self._is_of_forecasts else "runs"
        over = f"{len(self._logs)} {'series' if self.sample == 'series' else runs}"
        times = " Seconds are the median for one call." if "seconds" in self.trials else ""
        return (
            f"Geometric mean {self._relative}, with its interval over {over}; "
            f"the mean rank; and the wins among {len(self._cases)} cases. ★ marks the least error.{times}"
        )

    def to_latex(
        self, path: str | Path | None = None, *, by: str | None = None, caption: str | bool = True, label: str = ""
    ) -> str:
        """The table for a paper, which needs the booktabs package. It is also written to `path`, if one is given.

        Args:
            path: The file to write.
            by: A column such as "rate", for a block of rows for each of its values.
            caption: Your own plain text in place of the board's, or False for a bare tabular.
            label: The name by which the paper refers to the table.
        """
        shown, words = self.shown, self.caption
        if by:
            if not isinstance(by, str):
                raise ValueError(f"`by` takes one column, such as 'rate', not {by!r}")
            parts = self._parts([by])
            shown = pd.concat({key: part.shown for key, part in parts.items()}, names=[HEADINGS.get(by, by)])
            captions = dict.fromkeys(part.caption for part in parts.values())
            words = " ".join(["Each block stands alone.", *captions])
        if isinstance(caption, str):
            words = caption
        text = tables.as_latex(shown)
        if caption:
            text = tables.with_caption(text, words, label)
        if path:
            Path(path).write_text(text, encoding="utf-8")
        return text

    def __repr__(self) -> str:
        return f"{self.caption}\n{tables.as_text(self.shown)}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.caption)}</p>{tables.as_html(self.shown)}"

    def _parts(self, columns: Sequence[str]) -> dict[tuple[Any, ...], "Board"]:
        if unknown := [column for column in columns if column not in self.trials]:
            raise ValueError(f"a board has no column {unknown[0]!r}; choose from {', '.join(HEADINGS)}")
        return {key: replace(self, trials=rows) for key, rows in self.trials.groupby(list(columns), sort=False)}

    @property
    def _metric_name(self) -> str:
        return self.metric.upper() if self.metric in METRICS else self.metric

    @property
    def _relative(self) -> str:
        return f"{self._metric_name} relative to {style.label(self.base)}"

    @property
    def _is_of_forecasts(self) -> bool:
        return "origin" in self.trials

    @cached_property
    def _cases(self) -> pd.DataFrame:
        # One forecast may happen to be all but exact, so over several series a case is the mean error of its origins.
        if not self._is_of_forecasts:
            return self.errors
        if self.sample == "series":
            return self.errors.groupby(["series", "gaps", "rate"], sort=False).mean()
        return self.errors.rename(index=self._spells(), level="run").groupby(list(CASE), sort=False).mean()

    def _spells(self) -> dict[int, int]:
        """Forecasts of the same values are not separate evidence, so runs that overlap are pooled in spells."""
        horizon = len(self.trials["errors"].iloc[0])
        spells: dict[int, int] = {}
        start = last = -horizon
        for run, origin in self.trials.groupby("run")["origin"].first().sort_values().items():
            if origin >= last + horizon or origin >= start + SPELL * horizon:
                start = origin
            spells[run] = start
            last = origin
        return spells

    @property
    def _case_logs(self) -> pd.DataFrame:
        """Rounded, so that two methods which give the same answer tie, whatever their last bits."""
        return np.log(self._cases).round(9)

    @property
    def _logs(self) -> pd.DataFrame:
        return self._case_logs.groupby(self.sample).mean()


def _intervals(sample: pd.DataFrame) -> pd.DataFrame:
    """Each column's mean and its 95% interval, which a sample of one leaves empty."""
    found = pd.DataFrame([judge(sample[name])[:3] for name in sample], sample.columns, ["effect", "low", "high"])
    return found.assign(effect=sample.mean())

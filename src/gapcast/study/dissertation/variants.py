"""The readings of the dissertation's methods, and every claim judged under each.

Where the source is silent, each reasonable choice is a reading. In every table here the main reading comes first.
Notebook 07 judges the claims on the four series, and notebook 09 over the kinds of series in the panel.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from gapcast.imputers import IMPUTERS
from gapcast.imputers.em import mean_of_draws
from gapcast.study.benchmarks import benchmark
from gapcast.study.dissertation import claims
from gapcast.study.dissertation.ensembles import DESIGNS, Trained
from gapcast.study.dissertation.wins import counting_wdc
from gapcast.study.record import Record
from gapcast.study.series import KINDS
from gapcast.study.style import label
from gapcast.study.verdicts import NO_WORSE, UNDECIDED, Finding, all_of, judge

Row = dict[str, Any]
Options = dict[str, Any]

CHOICES: dict[str, dict[str, dict[str, Options]]] = {
    "wdc": {
        "WDC's references": {"every position": {}, "separate segments": {"separate": True}},
        "WDC's answer": {"best match": {}, "ten matches": {"matches": 10}, "each size": {"each_size": True}},
        "WDC's search": {
            "corrected for luck": {},
            "factor 1 + 2/c": {"correct_for_luck": False},
            "no cosine step": {"cosine_margin": 2},
            "random start counts": {"start": "random-counted"},
            "linear start": {"start": "linear"},
        },
    },
    "spline": {"the spline's ends": {"level": {}, "extrapolated": {"extrapolate": True}}},
    "mi": {
        "MI's draws": {"20 pooled": {}, "one draw": {"draws": 1}},
        "MI's windows": {"lagged": {}, "separate": {"separate": True}},
    },
    "ocsfcm": {"OCSFCM's windows": {"lagged": {}, "separate": {"separate": True}}},
    "em": {},
}
# What changes in an ensemble's trial, as arguments of `run_ensemble`.
DRAWN = {name: partial(mean_of_draws, IMPUTERS[f"{name}-random"]) for name in ("em", "regem")}
DRAWN |= {name: partial(IMPUTERS[name], drawn=True) for name in ("em-random", "regem-random")}
RETRAINED: dict[str, dict[str, Options]] = {
    "EM's selection": {
        "among windows": {},
        "among draws": {"fills": DRAWN},
    },
    "the networks' scale": {"chosen by a pilot": {}, "fixed": {"units": (2,)}},
}
OTHER_RULES = {
    "GEM": ["GASEN", "plain average"],
    "GASEN": ["GASEN, weighted", "GASEN, threshold 0.5/N", "GASEN, threshold 2/N", "GEM", "plain average"],
}
# The source states the cosine, the random start, a complete reference and each ensemble's rule. What departs from those
# is another method: it is shown, but decides no outcome. Where the random start counts, random values get copied.
DEPARTURES = {"no cosine step", "linear start", "random start counts"}


class Variant(NamedTuple):
    method: str
    choices: dict[str, str]
    options: Options

    @property
    def name(self) -> str:
        """The method's own name under its main reading, so that its trials are those of the main study."""
        return f"{self.method}: {', '.join(self.choices.values())}" if self.options else self.method

    @property
    def columns(self) -> Row:
        """What a row of readings says of it."""
        return self.choices | {"departs": not DEPARTURES.isdisjoint(self.choices.values())}

    def function(self, **more: Any) -> Callable[..., Any]:
        fill = counting_wdc if self.method == "wdc" else IMPUTERS[self.method]
        return partial(fill, **self.options, **more) if self.options or more else fill


def variants(method: str) -> list[Variant]:
    """Every combination of its choices. WDC is slow, so its search varies only under its other main choices."""
    choices, found = CHOICES[method], []
    for picked in product(*(options.items() for options in choices.values())):
        changed = [choice for choice, (_, options) in zip(choices, picked, strict=True) if options]
        if "WDC's search" not in changed or len(changed) == 1:
            options = {name: value for _, option in picked for name, value in option.items()}
            found.append(Variant(method, dict(zip(choices, (name for name, _ in picked), strict=True)), options))
    return found


def every_fill(records: Mapping[str, Record], methods: Iterable[str] = CHOICES, **design: Any) -> pd.DataFrame:
    """The errors of every reading of these methods, on shared masks. `design` goes to `benchmark`."""
    functions = {variant.name: variant.function() for method in methods for variant in variants(method)}
    return benchmark(functions, against=(), series=records, **design).errors


def pairings(errors: pd.DataFrame, series: Record, rival: str, claim: str = "") -> Iterator[Row]:
    """The claim that WDC beats a rival, for each reading of WDC with each reading of the rival."""
    for ours, theirs in product(variants("wdc"), variants(rival)):
        found = claims.row(claim or f"wdc-beats-{rival}", claims.beats(errors, ours.name, theirs.name), series)
        yield found | {"source_index": claims.excess(errors, ours.name, theirs.name)} | ours.columns | theirs.choices


def judge_wdc(errors: pd.DataFrame, series: Record) -> Iterator[Row]:
    """Table 4.5's three claims and, on a measured series, the abstracts', from the table of `every_fill`."""
    for rival in claims.WDC_RIVALS:
        yield from pairings(errors, series, rival)
    no_worse = cache(lambda ours, theirs: claims.beats(errors, ours, theirs, NO_WORSE))
    for ours, *rivals in product(*map(variants, CHOICES)) if series.name != "mackey-glass" else ():
        finding = all_of({label(rival.method): no_worse(ours.name, rival.name) for rival in rivals})
        choices = {choice: option for variant in (ours, *rivals) for choice, option in variant.choices.items()}
        yield claims.row("wdc-no-worse", finding, series) | ours.columns | choices


def retrainings() -> Iterator[tuple[dict[str, str], Options]]:
    """The main reading of the ensembles, and then one change at a time: the choices made, and their arguments."""
    main = {choice: next(iter(options)) for choice, options in RETRAINED.items()}
    yield main, {}
    for choice, options in RETRAINED.items():
        yield from ((main | {choice: name}, option) for name, option in options.items() if option)


def judge_ensemble(trained: Trained, records: Mapping[str, Record], *, kinds: bool = False) -> Iterator[Row]:
    """An ensemble's claims under each combining rule: on each series or, with `kinds`, over each kind."""
    name, design, split = trained.name, DESIGNS[trained.name], by_kind if kinds else claims.by_series
    for rule in [design.rule, *OTHER_RULES[design.rule]]:
        for series, errors in split(trained.errors(rule), records):
            findings = {f"{name}-beats-members": claims.beats_each(errors, name, design.members)}
            if name == "fi-gem":
                findings["fi-gem-lowest"] = claims.beats_each_at_every_rate(errors, name, design.members)
            least = min(claims.excess(errors, name, member) for member in design.members)
            about = {"source_index": least, "the combining rule": rule, "departs": not rule.startswith(design.rule)}
            yield from (claims.row(claim, finding, series) | about for claim, finding in findings.items())
    for series, weights in split(trained.weights(), records) if design.rule == "GASEN" else ():
        finding = _weights_differ_over_series(weights) if kinds else claims.weights_differ(weights)
        yield claims.row(f"{name}-weights-differ", finding, series) | {"departs": False}


def by_kind(table: pd.DataFrame, records: Mapping[str, Record]) -> Iterator[tuple[Record, pd.DataFrame]]:
    """Each kind of series with its rows, in which the series take the place of the runs: they are the sample."""
    kinds = table.index.get_level_values("series").map(lambda title: records[title].kind)
    for kind, rows in table.groupby(kinds, sort=False):
        first = records[rows.index.get_level_values("series")[0]]
        yield replace(first, name=kind, title=KINDS[kind]), rows.rename_axis(index={"run": "mask", "series": "run"})


def _weights_differ_over_series(weights: pd.DataFrame) -> Finding:
    each = [rows.droplevel("run").rename_axis(index={"mask": "run"}) for _, rows in weights.groupby("run")]
    enough = min(each[0].index.get_level_values(level).nunique() for level in ("run", "rate")) > 1
    return judge([claims.spread(rows) for rows in each]) if enough else UNDECIDED

"""The candidates of the default fill, fitted to one standardised series."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage, signal

from gapcast.arrays import Floats, Ints
from gapcast.imputers.linear import linear
from gapcast.tool.auto.fill.analogues import analogues
from gapcast.tool.auto.fill.autoregression import conditional_mean, fit_autoregression
from gapcast.tool.auto.fill.multiscale_smoother import Smoothed
from gapcast.tool.auto.fill.structural import Structural, structural
from gapcast.tool.auto.random_walk import depth
from gapcast.tool.auto.sampling import typical_stretch
from gapcast.tool.auto.scale import MARGINS, likeliest_margin, logarithm

SHORT = 300  # up to this length a few readings can sway a model
NAMED_STEPS, NAMED_CYCLES = 2048, 4  # enough to fit the models that only shape a named method's intervals
VOLATILITY_MEMORIES = (0.7, 0.97)  # about three readings, and about thirty


@dataclass
class Proposals:
    """What the candidates say at some missing positions."""

    depth: Floats
    local_volatility: Floats  # (positions, 2): log of the model's errors at the nearest readings, and further off
    values: dict[str, Floats] = field(default_factory=dict)
    variances: dict[str, Floats] = field(default_factory=dict)  # from the candidates that are probability models
    draft: Floats = field(default_factory=lambda: np.zeros(0))  # the whole series, as the models fill it


class Candidates:
    """Fits the models once; `propose` then fills any series with the same dynamics. What fails goes in `left_out`."""

    def __init__(
        self,
        y: Floats,
        *,
        periods: Sequence[float],
        extent: tuple[float, float],
        left_out: dict[str, str],
        seed: int,
        models_only: bool,
    ) -> None:
        self.periods, self.left_out, self.models_only = periods, left_out, models_only
        self.models: dict[str, Structural] = {}
        draft, season = linear(y), np.zeros(len(y))
        with self._attempt("structural"):
            model = structural(y, periods)
            if models_only:
                y = y[typical_stretch(y, max(NAMED_STEPS, NAMED_CYCLES * round(max(periods, default=0))))]
            model = model.fitted(y)
            smoothed = model.smoothed(y)
            self.models["structural"] = model
            draft, season = smoothed.mean, smoothed.seasonal
            with self._attempt("structural-log"):
                seen = ~np.isnan(y)
                margins = (*MARGINS, *(-margin for margin in MARGINS))
                margin, clear = likeliest_margin(y[seen], np.sqrt(smoothed.surprise[seen][1:]), margins)
                if clear or len(y) <= SHORT:  # a short series cannot settle whether a logarithm helps
                    self.scale = logarithm(extent, margin).about(0.0)
                    self.models["structural-log"] = model.fitted(self.scale.apply(y), rounds=5)
        if models_only:
            return
        with self._attempt("autoregression"):
            rounds = int(4 + 24 * np.mean(np.isnan(y)))
            rng = np.random.default_rng(seed)
            self.whitener = fit_autoregression(y - season, draft - season, rounds=rounds, rng=rng)

    def propose(self, y: Floats, positions: Ints) -> Proposals:
        proposals = Proposals(depth(y, positions), np.zeros((len(positions), 2)))
        draft, season = linear(y), np.zeros(len(y))
        proposals.values["linear"] = draft[positions]
        searched = draft
        for name, model in self.models.items():
            with self._attempt(name):
                smoothed = model.smoothed(self.scale.apply(y) if name.endswith("-log") else y)
                mean, variance = smoothed.mean, smoothed.variance
                if name.endswith("-log"):
                    mean, variance = self.scale.undo_gaussian(mean, variance)
                proposals.values[name], proposals.variances[name] = mean[positions], variance[positions]
                if name == "structural":
                    draft = searched = mean
                    season = smoothed.seasonal.copy()
                    proposals.local_volatility = _local_volatility(smoothed, positions)
                elif name == "structural-log":
                    searched = (draft + mean) / 2
        proposals.draft = searched
        others: dict[str, Callable[[], Floats]] = {
            "autoregression": lambda: (conditional_mean(y - season, draft - season, self.whitener) + season)[positions],
            "near-analogues": lambda: analogues(y, searched, positions, matches=10, ridge=1.0, span=20),
            "wide-analogues": lambda: analogues(y, searched, positions, matches=64, ridge=0.04, span=6),
        }
        if self.periods:
            others["seasonal-profile"] = lambda: _seasonal_profile(y, searched, self.periods)[positions]
        for name, fill in others.items():
            if name not in self.left_out and not self.models_only:
                with self._attempt(name):
                    proposals.values[name] = fill()
        for name, values in proposals.values.items():
            if not np.isfinite(values).all():
                self.left_out.setdefault(name, "it gave values that are not finite")
        return proposals

    @contextmanager
    def _attempt(self, name: str) -> Iterator[None]:
        try:
            with np.errstate(divide="raise", over="raise", invalid="raise"):
                yield
        except (ArithmeticError, ValueError, RuntimeError) as error:
            self.left_out.setdefault(name, str(error))


def _seasonal_profile(y: Floats, draft: Floats, periods: Sequence[float]) -> Floats:
    """Straight lines through what is left of `y` after its mean at each phase, which keeps the sharpest features."""
    season = np.zeros(len(y))
    for period in periods:
        if len(y) >= 3 * period:
            steps, rest = round(period), draft - season
            phase = np.rint(np.arange(len(y)) % period).astype(int) % steps
            sums = np.bincount(phase, rest - ndimage.uniform_filter1d(rest, steps))
            season += (sums / np.maximum(np.bincount(phase), 1))[phase]
    return linear(y - season) + season


def _local_volatility(smoothed: Smoothed, positions: Ints) -> Floats:
    time = np.flatnonzero(~np.isnan(smoothed.surprise))
    size = np.sqrt(smoothed.surprise[time])
    mean = size.mean()
    after = np.searchsorted(time, positions)
    both_ways = np.zeros((2, len(size) + 1))
    both_ways[:, 1:] = size - mean, size[::-1] - mean
    columns = []
    for keep in VOLATILITY_MEMORIES:
        past, future = signal.lfilter([1 - keep], [1, -keep], both_ways)
        columns.append(np.log(1.05 + (past[after] + future[-1 - after]) / 2 / (mean + 1e-12)))
    return np.column_stack(columns)

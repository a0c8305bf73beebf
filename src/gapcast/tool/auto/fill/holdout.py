"""Hide readings in gaps like the real ones, so that errors can be measured."""

from itertools import cycle

import numpy as np

from gapcast.arrays import Bools, Floats, Ints, compiled
from gapcast.gaps import gap_lengths, hide

QUANTILES = 500
LONGEST_RUN = 1 / 8  # of the record; a longer one would leave too little to learn from
COPIED_SHARE = 1 / 6  # as much as one of six dealt folds hides
USEFUL_SHARES = (1 / 18, 2 / 3)  # of a column's readings: enough to measure on, and leaving enough to fill from
IMPORTANCE_LIMITS = (0.05, 5)  # so that no few held-out values decide, and none is ignored


def deal_folds(y: Floats, real_lengths: Ints, *, folds: int, rng: np.random.Generator) -> list[Ints]:
    """Cut the readings of `y` into runs and deal them into folds, so that each reading is hidden once.

    Hiding one reading already opens a gap as long as the two beside it. A run adds only what that lacks of the
    real gaps' lengths, quantile by quantile; where values are missing independently, that is nothing.
    """
    time = np.flatnonzero(~np.isnan(y))
    if len(time) < 3:
        return []
    chance = (np.arange(QUANTILES) + 0.5) / QUANTILES
    opened = np.quantile(time[2:] - time[:-2] - 1, chance)
    real = np.quantile(real_lengths, chance, weights=real_lengths, method="inverted_cdf") if len(real_lengths) else 1
    steps = np.clip(real - opened + 1, 1, max(1, int((time[-1] - time[0]) * LONGEST_RUN)))
    steps = steps.astype(np.int64)
    steps[real < 1.5 * opened] = 1
    # Those quantiles are over missing values, so a run's chance is inverse to its length.
    lengths = rng.choice(steps, size=len(time), p=1 / steps / np.sum(1 / steps))
    run = _number_runs(time, lengths, max(1, len(time) // 6))
    # Random strides keep neighbouring runs apart without falling into step with a season.
    strides = rng.integers(1, folds // 2 + 1, run[-1] + 1)
    fold = np.cumsum(strides) % folds if len(strides) > 2 * folds else np.arange(len(strides)) % folds
    return [time[fold[run] == number] for number in np.unique(fold)]


def copy_gaps(table: Floats, stretch: slice, *, folds: int, seed: int) -> Bools:
    """By fold, step of the stretch and column: the readings under copies of the table's gaps, moved in time.

    Stations that fail together are thus hidden together. A column that the copies hardly touch is also dealt runs
    of its own, and one that they would all but empty gets only those.
    """
    rng, missing = np.random.default_rng(seed), np.isnan(table[stretch])
    lost = missing.mean(axis=0)
    copies = max(1, round(COPIED_SHARE / np.median(lost[lost > 0]))) if lost.any() else 0
    times, columns = np.nonzero(missing & (copies * lost <= 1))
    # The shifts of all folds lie one in each equal part of the stretch, so that few readings are hidden twice.
    parts = rng.permutation(folds * copies) + rng.random(folds * copies)
    shifts = (parts * len(missing) / max(len(parts), 1)).astype(int).reshape(folds, copies, 1)
    masks = np.zeros((folds, *missing.shape), dtype=bool)
    for mask, shift in zip(masks, shifts, strict=True):
        mask[(times + shift) % len(mask), columns] = True
    masks &= ~missing
    for column, y in enumerate(table.T):
        shares = masks[..., column].sum(axis=1) / max(np.count_nonzero(~missing[:, column]), 1)
        few, many = shares < USEFUL_SHARES[0], shares > USEFUL_SHARES[1]
        # Columns that are mostly missing at the same steps are dealt alike.
        dealt = deal_folds(y[stretch], gap_lengths(y), folds=6, rng=np.random.default_rng(seed) if many.any() else rng)
        masks[many, :, column] = False
        for fold, runs in zip(np.flatnonzero(few | many), cycle(dealt)):
            masks[fold, runs, column] = True
    return masks


@compiled
def _number_runs(time: Ints, lengths: Ints, most_readings: int) -> Ints:
    run, first = np.zeros(len(time), np.int64), 0
    for i in range(1, len(time)):
        run[i] = run[i - 1]
        if time[i] - time[first] >= lengths[run[i]] or i - first >= most_readings:
            run[i], first = run[i] + 1, i
    return run


def longest_tested(y: Floats, folds: list[Ints]) -> int:
    """The longest gap, opened by hiding a fold, that has a hidden reading in its middle half."""
    longest = 0
    for positions in folds:
        time = np.flatnonzero(~np.isnan(hide(y, positions)))
        inner = positions[(positions > time[0]) & (positions < time[-1])]
        after = np.searchsorted(time, inner)
        back, ahead = inner - time[after - 1], time[after] - inner
        longest = max(longest, (back + ahead - 1)[4 * np.minimum(back, ahead) >= back + ahead].max(initial=0))
    return int(longest)


def likeness(held_depth: Floats, real_depth: Floats) -> Floats:
    """Weights, averaging 1, that make the held-out values as deep in their gaps as the missing ones."""
    if not len(real_depth):
        return np.ones(len(held_depth))
    held = np.log2(2 * held_depth).astype(int)
    real = np.clip(np.log2(2 * real_depth).astype(int), held.min(), held.max())
    ratio = np.bincount(real, minlength=held.max() + 1)[held] / len(real) / (np.bincount(held)[held] / len(held))
    weights = np.clip(ratio, *IMPORTANCE_LIMITS)
    return weights / weights.mean()

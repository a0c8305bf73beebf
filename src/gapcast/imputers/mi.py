"""Multiple imputation by data augmentation (Tanner and Wong 1987)."""

from collections.abc import Iterator

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.imputers.em import Gaussian, draw, fit_gaussian, moments
from gapcast.imputers.windows import fill_by_windows

THINNING = 3


def mi(y: Floats, *, seed: Seed = 0, width: int = 12, draws: int = 20, separate: bool = False) -> Floats:
    """The pooled mean of `draws` imputations of the lagged windows, each under its own draw of the parameters."""
    rng = np.random.default_rng(seed)

    def pool(rows: Floats, start: Floats) -> Floats:
        return sum(imputations(rows, start, draws, rng), np.zeros_like(rows)) / draws

    # The mean over a value's overlapping windows would pool a dozen draws, so one draw comes from one window.
    return fill_by_windows(y, pool, width=width, pick=rng if draws == 1 else None, separate=separate)


def imputations(rows: Floats, start: Floats, draws: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Alternate drawing the missing entries and the parameters. Starting at the EM estimate spares a burn-in."""
    completed = draw(rows, fit_gaussian(rows, start), rng)
    for _ in range(draws):
        for _ in range(THINNING):
            completed = draw(rows, _posterior_draw(completed, rng), rng)
        yield completed


def _posterior_draw(completed: Floats, rng: np.random.Generator) -> Gaussian:
    """An inverse-Wishart covariance (by Bartlett's decomposition) and a normal mean, under Jeffreys' prior."""
    count, width = completed.shape
    mean, covariance = moments(completed)
    bartlett = np.tril(rng.standard_normal((width, width)), -1)
    np.fill_diagonal(bartlett, np.sqrt(rng.chisquare(count - 1 - np.arange(width))))
    root = np.linalg.cholesky(count * covariance) @ np.linalg.inv(bartlett).T
    return Gaussian(mean + root @ rng.standard_normal(width) / np.sqrt(count), root @ root.T)

"""Do the defaults' 90% intervals hold what they claim: for filled values, for the sums of gaps, and far ahead?"""

import numpy as np
import pandas as pd
from scipy import signal, stats

import gapcast
from gapcast.gaps import find_runs
from gapcast.study.series import STUDIED, load_series

OUTAGE = 30  # steps
DRAWS = 200
HISTORY = 150
LEADS = {"1-12": slice(0, 12), "13-40": slice(12, 40), "41-100": slice(40, 100), "101-300": slice(100, 300)}
HORIZON = 300


def outages(length, rng):
    """True in about a fifth of the blocks."""
    return np.repeat(rng.random(length // OUTAGE + 1) < 0.2, OUTAGE)[:length]


def filled_values(names=STUDIED):
    print("| Series | Hidden | 90% intervals cover | Reported / true RMSE |\n|---|---|---|---|")
    for name in names:
        truth = gapcast.datasets.load(name)
        rng = np.random.default_rng(0)
        masks = {"scattered": rng.random(len(truth)) < 0.3, "outages": outages(len(truth), rng)}
        for kind, hidden in masks.items():
            result = gapcast.fill(truth.mask(hidden))
            scored = hidden & truth.notna()
            rmse = np.sqrt(((result.values - truth)[scored] ** 2).mean())
            covered = truth.between(result.lower, result.upper)[scored].mean()
            print(f"| {name} | {kind} | {covered:.0%} | {result.error / rmse:.2f} |")


def drawn_gaps(truth, rng):
    """For each outage: whether the draws' sums hold the true one, and how far a draw and the truth move in it."""
    gappy = np.where(outages(len(truth), rng), np.nan, truth)
    draws = gapcast.fill(gappy).draws(DRAWS)
    for start, end in zip(*find_runs(np.isnan(gappy)), strict=True):
        lost, drawn = truth[start:end], draws[start:end]
        if np.isnan(lost).any():  # a real gap has no true sum
            continue
        low, high = np.quantile(drawn.sum(axis=0), [0.05, 0.95])
        yield {
            "covered": low <= lost.sum() <= high,
            "drawn_change": np.abs(np.diff(drawn, axis=0)).sum() / DRAWS,
            "true_change": np.abs(np.diff(lost)).sum(),
        }


def sums_of_gaps(groups=(("river",), ("temperature", "other")), masks=6, length=2000):
    print("| Series | Gaps | 90% intervals of sums cover | Roughness (range) |\n|---|---|---|---|")
    for group in groups:
        rng = np.random.default_rng(0)
        records = load_series(group, length=length)
        rows = []
        for title, record in records.items():
            for _ in range(masks):
                rows += [{"series": title, **gap} for gap in drawn_gaps(record.values, rng)]
        gaps = pd.DataFrame(rows)
        by_series = gaps.groupby("series").sum()
        roughness = by_series["drawn_change"] / by_series["true_change"]
        print(
            f"| {len(records)} {' and '.join(group)} | {len(gaps):,} | {gaps['covered'].mean():.0%} "
            f"| {stats.gmean(roughness):.2f} ({roughness.min():.2f} to {roughness.max():.2f}) |"
        )


def noisy_sine(shocks):
    wave = 3 * np.sin(2 * np.pi * np.arange(len(shocks)) / 12)
    return wave + signal.lfilter([0.5], [1, -0.7], shocks)


def far_leads(count=200):
    processes = {"Gaussian noise": np.copy, "Random walk": np.cumsum, "Sine with correlated noise": noisy_sine}
    print(f"| Series | {' | '.join(LEADS)} |\n|---|---|---|---|---|")
    for name, process in processes.items():
        rng = np.random.default_rng(0)
        covered = []
        for _ in range(count):
            history, future = np.split(process(rng.normal(size=HISTORY + HORIZON)), [HISTORY])
            history[rng.random(HISTORY) < 0.2] = np.nan
            outlook = gapcast.forecast(history, HORIZON)
            covered.append((outlook.lower <= future) & (future <= outlook.upper))
        by_lead = np.mean(covered, axis=0)
        cells = [f"{by_lead[leads].mean():.0%}" for leads in LEADS.values()]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    for table in (filled_values, sums_of_gaps, far_leads):
        table()
        print()

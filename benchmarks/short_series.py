"""The default fill of 140 short seasonal series from the competitions, against rivals that are told the period."""

import warnings
from dataclasses import replace

import numpy as np
from scipy import stats
from statsmodels.tsa.statespace.sarimax import SARIMAX

from gapcast.study import benchmark
from gapcast.study.competitions import load_set

COUNTS = {"m3-quarterly": 50, "m3-monthly": 50, "tourism-monthly": 40}
LONGEST = 144
RIVALS = ("linear", "stl", "kalman")


def airline(y, period):
    """The Kalman smoother of ARIMA(0,1,1)(0,1,1), the classic model of a short seasonal series."""
    centre, spread = np.nanmean(y), np.nanstd(y)
    model = SARIMAX((y - centre) / spread, order=(0, 1, 1), seasonal_order=(0, 1, 1, period), concentrate_scale=True)
    with warnings.catch_warnings(action="ignore"):
        smoothed = model.fit(disp=False).smoother_results.smoothed_forecasts[0]
    return np.where(np.isnan(y), centre + spread * smoothed, y)


def pieces(counts):
    """The last values of series that are spaced evenly through each set."""
    found = {}
    for name, count in counts.items():
        records = load_set(name)
        for place in np.linspace(0, len(records) - 1, count, dtype=int):
            record = records[place]
            found[record.title] = replace(record, values=record.values[-LONGEST:], horizon=0)
    return found


def main(counts=COUNTS):
    board = benchmark(
        "auto", against=[*RIVALS, airline], series=pieces(counts), gaps=["scattered", "outages"], rates=[30], runs=1
    )
    rmse = np.sqrt(board.runs.pivot(index=["series", "gaps", "rate"], columns="method", values="mse"))
    default = rmse.pop("auto")
    rmse["best in hindsight"] = rmse.min(axis=1)
    ratios = rmse.rdiv(default, axis=0)

    print("| Rival | The default's RMSE over the rival's |\n|---|---|")
    for rival, ratio in ratios.apply(stats.gmean).sort_values().items():
        print(f"| {rival} | {ratio:.2f} |")
    far_behind = (ratios["best in hindsight"] > 1.25).sum()
    covered = board.runs.query("method == 'auto'")["covered"].mean()
    print(f"In {far_behind} of {len(ratios)} cases it is over 1.25 times the best. 80% intervals cover {covered:.0%}")


if __name__ == "__main__":
    main()

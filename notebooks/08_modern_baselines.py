# %% [markdown]
# # 8. How do the methods of 2005 stand today?
#
# The dissertation compares its methods with a few rivals of its day. A reader with a gappy series now has others:
# Kalman smoothers, exponential smoothing, and this package's own defaults. Here they all meet the same gaps in the
# same four series.
#
# **Ours.** The dissertation makes no such comparison, so this notebook adds no verdict. WDC, FI-GEM and RMD-FSE are our
# reconstructions. These series were also among those on which the defaults were developed, which favours the defaults.

# %% tags=["parameters"]
runs = 4  # masks for each kind of gap
origins = 16  # forecasts of each series
horizon = 12
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000
gaps = ["10% scattered", "50% scattered", "20% in outages"]
methods = ["spline", "em", "mi", "ocsfcm", "wdc"]  # fills beside the smoothers and the default, or "module:function"

# %%
import warnings
from functools import partial

import numpy as np
import pandas as pd
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.statespace.structural import UnobservedComponents
from statsmodels.tsa.stattools import kpss

from gapcast.imputers.linear import linear
from gapcast.study import benchmark, benchmark_forecasts, masks, style
from gapcast.study.board import Board
from gapcast.study.output import Chapter, listing, say
from gapcast.study.series import load_series
from gapcast.study.tables import best_of_each
from gapcast.tool.auto.periods import find_periods

chapter = Chapter("08_modern_baselines")
records = load_series(series, length=length)

# %% [markdown]
# ## The rivals
#
# Three come from statsmodels, each fitted by maximum likelihood in one common form that is not tuned to any series.
#
# - The *structural* model is a level $\mu$ with a drifting slope $\nu$, plus seasonal waves $\gamma$ and noise:
#
#   $$y_t = \mu_t + \gamma_t + \varepsilon_t, \qquad \mu_{t+1} = \mu_t + \nu_t + \eta_t, \qquad
#   \nu_{t+1} = \nu_t + \zeta_t.$$
#
#   It is given the periods that gapcast finds, with two harmonics each.
# - *ARIMA(2,d,2)*, an autoregressive integrated moving average, has two terms of each kind. It models the changes
#   $\Delta y_t$ ($d = 1$) unless the Kwiatkowski-Phillips-Schmidt-Shin test finds the series stationary. Needless
#   differencing puts the optimum on a boundary, where the fit depends on rounding.
# - *ETS* is exponential smoothing with a damped trend and no season.
#
# The first two read the gaps as they are, and their Kalman smoothers fill them. ETS gets the linear fill.


# %%
def structural(y):
    periods = np.round(find_periods(y), 2)  # their later digits are the search's own error
    seasons = [{"period": period, "harmonics": min(2, int(period / 2))} for period in periods]
    return UnobservedComponents(y, "local linear trend", freq_seasonal=seasons)


def arima(y):
    with warnings.catch_warnings(action="ignore"):  # about p values beyond the test's table
        wanders = kpss(linear(y))[1] < 0.05
    return SARIMAX(y, order=(2, int(wanders), 2), trend="n" if wanders else "c", concentrate_scale=True)


def ets(y):
    return ETSModel(linear(y), trend="add", damped_trend=True)


# %% [markdown]
# The first two likelihoods have flat ridges and several peaks. statsmodels' usual optimiser takes slopes by finite
# differences, which magnify rounding errors until two processors end at different fits. The Nelder-Mead search only
# asks which of its points is higher, so it takes the same path on both. We start it with a short stride and with a long
# one, on the standardised series, and keep the likelier fit. For ETS it is enough to let the usual optimiser finish.


# %%
def nelder_mead(model, stride):
    start = model.untransform_params(model.start_params)
    corners = np.vstack([start, start + stride * np.eye(len(start))])
    search = {"min_method": "Nelder-Mead", "initial_simplex": corners, "fatol": 1e-7, "xatol": np.inf}
    return model.fit(method="minimize", maxiter=2000, disp=False, return_params=True, **search)


def fitted(model):
    with warnings.catch_warnings(action="ignore"):  # an optimiser that stops early is scored as it stands
        if isinstance(model, ETSModel):
            return model.fit(disp=False, factr=10, pgtol=1e-10)
        peaks = [nelder_mead(model, stride) for stride in (0.05, 0.5)]
        return model.smooth(max(peaks, key=model.loglike), cov_type="none")


# %%
def smoothed(model, y):
    centre, spread = np.nanmean(y), np.nanstd(y)
    standard = fitted(model((y - centre) / spread)).predict(information_set="smoothed")
    return np.where(np.isnan(y), centre + spread * standard, y)


def extrapolated(model, y, horizon):
    centre, spread = np.nanmean(y), np.nanstd(y)
    standard = fitted(model((y - centre) / spread)).forecast(horizon)
    return centre + spread * standard


# %% [markdown]
# gapcast's [default fill](../docs/default-fill.md) and [default forecast](../docs/default-forecast.md) take the
# dissertation's idea further: run several methods, and join them by weights measured on the series itself. Here they
# get bare values, with no dates to hint at a period.
#
# ## Filling
#
# A trial hides values, singly or in outages of 2 to 30 steps, and scores the fill on them.

# %%
GAPS = {
    "10% scattered": (masks.scattered, 10),
    "50% scattered": (masks.scattered, 50),
    "20% in outages": (partial(masks.in_runs, longest=30), 20),
}
smoothers = {"Structural": partial(smoothed, structural), "ARIMA": partial(smoothed, arima)}
others = list(dict.fromkeys(["linear", *methods, "auto"]))  # each once


def fill_trials(kind):
    hide, rate = GAPS[kind]
    board = benchmark(smoothers, against=others, series=records, gaps={kind: hide}, rates=[rate], runs=runs, seed=seed)
    return board.trials


fills = Board(pd.concat(map(fill_trials, gaps)))
chapter.save(fills.runs, "fill_runs")

# %% [markdown]
# The series differ in size, so we divide each mean squared error (MSE) by that of the plainest method.


# %%
def relative(board, rows, name, caption):
    means = board.errors.groupby(rows, sort=False).mean()
    ratios = means.div(means[board.base], axis=0).drop(columns=board.base)
    shown = best_of_each(ratios.T).T.rename(columns=style.label).rename_axis(index=str.capitalize)
    chapter.table(ratios, name, f"{caption} ★ marks the least.", shown=shown)
    return ratios


caption = f"MSE of each fill over linear interpolation's, as means over {runs} masks."
fill_ratios = relative(fills, ["series", "gaps"], "fills", caption)

# %% [markdown]
# How sure are the differences? Each line below sets the default against the best of the others on that series, with
# the 95% interval of [notebook 01](01_data.ipynb). Picking the best rival afterwards favours the rival.


# %%
def against_best(board):
    lines = []
    for title in records:
        leads = board.where(series=title).versus("auto")
        rival = leads["effect"].idxmin()
        row = leads.loc[rival]
        ratio, low, high = np.exp(-row[["effect", "high", "low"]].astype(float))
        standing = "lower" if high < 1 else "higher" if low > 1 else "not told apart"
        lines.append(f"- {title}: {ratio:.2f} [{low:.2f}, {high:.2f}] of the MSE of {style.label(rival)}; {standing}.")
    return "The default has, as a geometric mean:\n\n" + "\n".join(lines)


# %%
say(against_best(fills))

# %%
wdc_wins = fill_ratios.index[fill_ratios.get("wdc", np.inf) < fill_ratios[list(smoothers)].min(axis=1)]

# %%
say(
    f"WDC beats both of statsmodels' smoothers in {len(wdc_wins)} of the {len(fill_ratios)} cases "
    f"({listing(wdc_wins.unique('series'))})."
    if "wdc" in methods
    else ""
)

# %% [markdown]
# ## Forecasting
#
# The origins are spread evenly over the last 30% of a series. At each, a trial hides a fifth of the history at random,
# fits a method afresh, and forecasts the next steps. Chapter 3 scores FI-GEM and RMD-FSE one step ahead; to go further
# they read their own forecasts.

# %%
rivals = {"ETS": partial(extrapolated, ets), "ARIMA": partial(extrapolated, arima)}
forecasts = benchmark_forecasts(rivals, series=records, runs=origins, horizon=horizon, seed=seed)
chapter.save(forecasts.runs, "forecast_runs")
caption = f"MSE over {horizon} steps and {origins} origins, divided by the last value's."
forecast_ratios = relative(forecasts, "series", "forecasts", caption)

# %%
say(against_best(forecasts))

# %%
figure, panels = style.panels(len(records), height=2.6)
for axes, letter, (title, record) in zip(panels, "abcdefgh", records.items(), strict=False):
    for method, rows in forecasts.where(series=title).trials.groupby("method", sort=False):
        axes.plot(range(1, horizon + 1), np.nanmean(rows["errors"].tolist(), axis=0), **style.look(method))
    axes.locator_params("x", integer=True)
    axes.set(title=f"({letter}) {title}", xlabel="Steps ahead", ylabel=f"Error ({record.unit})", ylim=(0, None))
style.legend(figure)
chapter.figure(figure, "error_by_step", f"Mean absolute error by steps ahead, over {origins} origins.")

# %% [markdown]
# gapcast draws the intervals of its three methods from their errors on the history. An honest 80% interval holds about
# 80% of the outcomes. The steps of one forecast miss together, so one series gives only a rough figure.

# %%
coverage = 100 * forecasts.runs.pivot_table("covered", "series", "method", sort=False)
coverage.loc["All"] = coverage.mean()
shown = coverage.rename(columns=style.label).round().rename_axis("Series")
chapter.table(coverage, "coverage", "Per cent of outcomes inside the 80% interval.", shown=shown)

# %% [markdown]
# ## Summary


# %%
def ranking(ratios):
    overall = np.exp(np.log(ratios).mean()).sort_values()
    return "; ".join(f"{style.label(method)} {ratio:.2f}" for method, ratio in overall.items())


# %%
say(f"""
As geometric means over the cases, best first:

- Fills, MSE relative to linear interpolation: {ranking(fill_ratios)}.
- Forecasts, MSE relative to the last value: {ranking(forecast_ratios)}.
""")

# %% [markdown]
# A mean over so few series is swayed by any one of them, above all by one with no noise.
# [Notebook 10](10_leaderboard.ipynb) ranks the methods over 32 measured series.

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

# %%
import warnings
from functools import partial

import numpy as np
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.statespace.structural import UnobservedComponents
from statsmodels.tsa.stattools import kpss

from gapcast.auto.fill.series import fill_series
from gapcast.auto.forecast.series import forecast_series
from gapcast.auto.periods import find_periods
from gapcast.imputers import IMPUTERS
from gapcast.imputers.linear import linear
from gapcast.study import masks, rng_for, run_trials, style
from gapcast.study.indices import mse
from gapcast.study.output import Chapter, listing, say
from gapcast.study.series import load_series
from gapcast.study.verdicts import judge, log_ratios

chapter = Chapter("08_modern_baselines")
records = load_series(series, length=length)

# %% [markdown]
# ## The rivals
#
# Three come from statsmodels, each fitted by maximum likelihood in one common form that is not tuned to any series.
#
# - The *structural* model is a level $\mu$ with a drifting slope $\nu$, plus seasonal waves $\gamma$ and noise:
#   $$y_t = \mu_t + \gamma_t + \varepsilon_t, \qquad \mu_{t+1} = \mu_t + \nu_t + \eta_t, \qquad
#   \nu_{t+1} = \nu_t + \zeta_t.$$
#   It is given the periods that gapcast finds, with two harmonics each.
# - *ARIMA(2,d,2)* has two autoregressive and two moving-average terms. It models the changes $\Delta y_t$ ($d = 1$)
#   unless the KPSS test finds the series stationary. Needless differencing puts the optimum on a boundary, where the
#   fit depends on rounding.
# - *ETS* is exponential smoothing with a damped trend and no season.
#
# The first two read the gaps as they are, and their Kalman smoothers fill them. ETS gets the linear fill.


# %%
def structural(y):
    seasons = [{"period": period, "harmonics": min(2, int(period / 2))} for period in find_periods(y)]
    return UnobservedComponents(y, "local linear trend", freq_seasonal=seasons)


def arima(y):
    with warnings.catch_warnings(action="ignore"):  # about p values beyond the test's table
        wanders = kpss(linear(y))[1] < 0.05
    return SARIMAX(y, order=(2, int(wanders), 2), trend="n" if wanders else "c", concentrate_scale=True)


def ets(y):
    return ETSModel(linear(y), trend="add", damped_trend=True)


# %%
def fitted(model):
    # ARIMA's likelihood has long, flat ridges, so its optimiser gets a tighter rule.
    patience = {"maxiter": 300, "factr": 1e3, "pgtol": 1e-8} if isinstance(model, SARIMAX) else {}
    with warnings.catch_warnings(action="ignore"):  # an optimiser that stops early is scored as it stands
        return model.fit(disp=False, **patience)


def smoothed(model, y, seed):
    return fitted(model(y)).predict(information_set="smoothed")


# %% [markdown]
# gapcast's [default fill](../docs/default-fill.md) and [default forecast](../docs/default-forecast.md) take the
# dissertation's idea further: run several methods, and join them by weights measured on the series itself. Here they
# get bare values, with no dates to hint at a period.
#
# ## Filling
#
# A trial hides values, singly or in outages of 2 to 30 steps, and scores the fill on them.


# %%
def default_fill(y, seed):
    return fill_series(y, seed=seed).values


def fill_trial(series, hide, run, method, seed):
    gappy = hide(series.values, rng=rng_for(seed, "mask", series.name, run))
    hidden = np.isnan(gappy)
    return {"rmse": mse(method(gappy, seed=seed + run)[hidden], series.values[hidden]) ** 0.5}


# %%
GAPS = {
    "10% scattered": partial(masks.scattered, rate=10),
    "50% scattered": partial(masks.scattered, rate=50),
    "20% in outages": partial(masks.in_runs, rate=20, longest=30),
}
fills = {name: IMPUTERS[name] for name in ["linear", "spline", "em", "mi", "ocsfcm", "wdc"]}
fills |= {"Structural": partial(smoothed, structural), "ARIMA": partial(smoothed, arima), "auto": default_fill}
grid = {"series": records, "hide": {name: GAPS[name] for name in gaps}, "run": range(runs), "method": fills}
filled = run_trials(fill_trial, grid, seed=seed).rename(columns={"hide": "gaps"})
chapter.save(filled, "fill_runs")

# %% [markdown]
# The series differ in size, so we divide each mean error by that of the plainest method, linear interpolation.


# %%
def relative(runs, error, rows, base):
    means = runs.pivot_table(error, rows, "method", sort=False)
    return means.div(means[base], axis=0).drop(columns=base)


fill_ratios = relative(filled, "rmse", ["series", "gaps"], "linear")
caption = f"RMSE of each fill over linear interpolation's, as means over {runs} masks. Lower is better."
chapter.table(fill_ratios, "fills", caption, shown=fill_ratios.rename(columns=style.label).round(2))

# %% [markdown]
# How sure are the differences? Each line below sets the default against the best of the others on that series, with
# the 95% interval of [notebook 01](01_data.ipynb). Picking the best rival afterwards favours the rival.


# %%
def against_best(runs, error):
    lines = []
    for title, rows in runs.groupby("series", sort=False):
        rival = np.log(rows[error]).groupby(rows["method"]).mean().drop("auto").idxmin()
        finding = judge(log_ratios(rows, rival=rival, proposed="auto", error=error))
        ratio, low, high = np.exp(-np.array([finding.effect, finding.high, finding.low]))
        outcome = "lower" if high < 1 else "higher" if low > 1 else "not told apart"
        lines.append(f"- {title}: {ratio:.2f} [{low:.2f}, {high:.2f}] of {style.label(rival)}'s; {outcome}.")
    return f"The default's {error.upper()}, as a geometric mean:\n\n" + "\n".join(lines)


# %%
say(against_best(filled, "rmse"))

# %%
smoother = fill_ratios[["Structural", "ARIMA"]].min(axis=1)
wdc_wins = fill_ratios.index[fill_ratios["wdc"] < smoother]

# %%
say(
    f"WDC beats both of statsmodels' smoothers in {len(wdc_wins)} of the {len(fill_ratios)} cases"
    + f", on {listing(wdc_wins.unique('series'))}" * (len(wdc_wins) > 0)
    + "."
)

# %% [markdown]
# ## Forecasting
#
# The origins are spread evenly over the last 30% of a series. At each, a trial hides a fifth of the history at random,
# fits a method afresh, and forecasts the next steps with an 80% interval. The score is the mean absolute error (MAE).
# Chapter 3 scores FI-GEM and RMD-FSE one step ahead; to go further they read their own forecasts.


# %%
def by_statsmodels(model, y, horizon, seed):
    return fitted(model(y)).forecast(horizon), None


def by_gapcast(method, y, horizon, seed):
    outlook = forecast_series(y, horizon, level=0.8, method=method, seed=seed)
    return outlook.values, (outlook.lower, outlook.upper)


def last_value(y, horizon, seed):
    return np.full(horizon, linear(y)[-1]), None


# %%
def forecast_trial(series, run, method, origins, horizon, seed):
    origin = int(np.linspace(0.7 * len(series.values), len(series.values) - horizon, origins)[run])
    history, truth = series.values[:origin], series.values[origin : origin + horizon]
    values, band = method(masks.scattered(history, 20, rng_for(seed, "history", series.name, run)), horizon, seed + run)
    covered = np.full(horizon, np.nan) if band is None else 1.0 * ((band[0] <= truth) & (truth <= band[1]))
    return [{"step": k + 1, "error": abs(values[k] - truth[k]), "covered": covered[k]} for k in range(horizon)]


# %%
forecasters = {"last-value": last_value} | {name: partial(by_gapcast, name) for name in ["fi-gem", "rmd-fse"]}
forecasters |= {name: partial(by_statsmodels, model) for name, model in [("ETS", ets), ("ARIMA", arima)]}
forecasters |= {"auto": partial(by_gapcast, "auto")}
grid = {"series": records, "run": range(origins), "method": forecasters}
steps = run_trials(forecast_trial, grid, origins=origins, horizon=horizon, seed=seed)
forecast = steps.groupby(["series", "run", "method"], sort=False).agg(
    mae=("error", "mean"), covered=("covered", "mean")
)
chapter.save(forecast, "forecast_runs")
forecast = forecast.reset_index()

# %%
forecast_ratios = relative(forecast, "mae", "series", "last-value")
caption = f"MAE over {horizon} steps and {origins} origins, divided by the last value's. Lower is better."
chapter.table(forecast_ratios, "forecasts", caption, shown=forecast_ratios.rename(columns=style.label).round(2))

# %%
say(against_best(forecast, "mae"))

# %%
figure, panels = style.panels(len(records), height=2.6)
for axes, letter, (title, record) in zip(panels, "abcdefgh", records.items(), strict=False):
    for method, rows in steps[steps["series"] == title].groupby("method", sort=False):
        axes.plot(rows.groupby("step")["error"].mean(), **style.look(method))
    axes.locator_params("x", integer=True)
    axes.set(title=f"({letter}) {title}", xlabel="Steps ahead", ylabel=f"MAE ({record.unit})", ylim=(0, None))
style.legend(figure)
chapter.figure(figure, "error_by_step", f"Forecast error by steps ahead; mean over {origins} origins.")

# %% [markdown]
# gapcast draws the intervals of its three methods from their errors on the history. An honest 80% interval holds about
# 80% of the outcomes. The steps of one forecast miss together, so one series gives only a rough figure.

# %%
coverage = 100 * forecast.pivot_table("covered", "series", "method", sort=False)
coverage.loc["All"] = coverage.mean()
shown = coverage.rename(columns=style.label).round()
chapter.table(coverage, "coverage", "Per cent of outcomes inside the 80% interval.", shown=shown)

# %% [markdown]
# ## Summary


# %%
def ranking(ratios):
    overall = np.exp(np.log(ratios).mean()).sort_values()
    return listing(f"{style.label(method)} {ratio:.2f}" for method, ratio in overall.items())


# %%
say(f"""
As geometric means over the cases, best first:

- Fills, RMSE relative to linear interpolation: {ranking(fill_ratios)}.
- Forecasts, MAE relative to the last value: {ranking(forecast_ratios)}.
""")

# %% [markdown]
# The dissertation's methods earn their keep on Mackey-Glass, which follows an exact nonlinear rule that no linear
# model captures. There WDC is, over all kinds of gap, the best fill after the default, and the two ensembles forecast
# about as well as the default does. On the measured series ARIMA's smoother fills better than WDC, and the default
# gains little or nothing on the better smoother. The forecasts come from few origins, so on any one series they do not
# separate the default from its nearest rival.

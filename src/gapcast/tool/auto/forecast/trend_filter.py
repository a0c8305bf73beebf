"""A Kalman filter over a level, a slope, a fading swing, a passing disturbance and drifting seasonal waves."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from gapcast.arrays import Floats, Ints, compiled
from gapcast.tool.auto.forecast.task import Task, readings_at
from gapcast.tool.auto.sampling import ladder, thin

DAMPING = 0.85  # of the swing; within the range usual for a damped trend
LEVEL, SLOPE, SWING, DISTURBANCE, WAVES = range(5)
NOISE, MEMORY = 5, 6
# Settings, in the order above: six log variances, then the logit of the disturbance's memory.
USUAL = np.array([-1.0, -11.0, -6.0, 0.0, -6.0, 0.0, 1.0])
FIRST_STEPS = np.array([3.0, 4.0, 4.0, 3.0, 3.0, 3.0, 1.5])
# The loss weighs errors at the leads asked for, the one-step likelihood and the distance from USUAL. These weights,
# USUAL and FIRST_STEPS were tuned on the development series and the competitions.
ERROR_WEIGHT, LIKELIHOOD_WEIGHT, PRIOR_WEIGHT = 0.5, 0.4, 0.1
# Settings whose loss is greater by this much count 1/e as much. From 3 to 20 did about as well on the M1 competition.
TEMPERATURE = 8.0
LEAST_WEIGHT = 0.1  # beside the best settings' 1; the rest are not worth another run of the filter
SURE_SLOPE = 6.0  # the squared t statistic at which half of a slope runs on for ever
PIECE = 10_000  # leads projected at once, to bound the memory
SEARCH_ORDER = (LEVEL, NOISE, WAVES, SWING, MEMORY, SLOPE, DISTURBANCE)


def structural(task: Task) -> Floats:
    """Judge variances by the errors at the leads asked for, and average the forecasts of those that did well."""
    size = WAVES + 2 * len(task.season.frequencies)
    stretch = int(max(1200, 2e6 / size**2, min(6 * task.leads[-1], 12_000)))
    seen = np.flatnonzero(~np.isnan(task.known))[-stretch:]
    origins = thin(seen[max(size + 2, len(seen) // 5) : -1], 300)
    leads = ladder(min(task.leads[-1], max(len(seen) // 4, 1)), 5)
    outcomes = readings_at(task.known, origins[:, None] + leads)
    scored = ~np.isnan(outcomes).all(axis=0)
    leads = leads[scored]
    known = ~np.isnan(outcomes[:, scored])
    outcomes = np.nan_to_num(outcomes[:, scored])
    shares = known / known.sum(axis=0)
    run, project = _filter(task), _projection(task, leads)

    def loss(settings: Floats) -> float:
        deviance, states = run(task.known[seen[0] :], settings, origins - seen[0])
        errors = (np.abs(project(settings, states) - outcomes) * shares).sum(axis=0)
        log_error = len(seen) * np.log(errors + 1e-12).sum() / max(len(leads), 1)
        away = settings - USUAL
        return float(ERROR_WEIGHT * log_error + LIKELIHOOD_WEIGHT * deviance + PRIOR_WEIGHT * (away @ away))

    tried, losses = _search(loss, [i for i in SEARCH_ORDER if i != WAVES or size > WAVES])
    weights = np.exp((losses.min() - losses) / TEMPERATURE)
    tried, weights = tried[weights > LEAST_WEIGHT], weights[weights > LEAST_WEIGHT]
    states = [run(task.y, settings, task.origins)[1] for settings in tried]
    pieces = (_projection(task, piece) for piece in np.array_split(task.leads, len(task.leads) // PIECE + 1))
    return np.hstack([np.average(list(map(piece, tried, states)), axis=0, weights=weights) for piece in pieces])


def _search(loss: Callable[[Floats], float], order: list[int]) -> tuple[Floats, Floats]:
    """The settings that three sweeps of a coordinate search try, and their losses. More sweeps only fit noise."""
    best = USUAL
    steps = FIRST_STEPS.copy()
    losses = {tuple(USUAL): loss(USUAL)}
    for i in order * 3:
        for _ in range(2):
            trial = best.copy()
            trial[i] += steps[i]
            if tuple(trial) not in losses:
                losses[tuple(trial)] = loss(trial)
            if losses[tuple(trial)] < losses[tuple(best)]:
                best = trial
                break
            steps[i] = -steps[i]
        else:
            steps[i] /= 2
    return np.array(list(losses)), np.array(list(losses.values()))


def _filter(task: Task) -> Callable[[Floats, Floats, Ints], tuple[float, Floats]]:
    """`run_filter` as a function of the series, the settings and the origins. The search calls it often."""
    season = task.season
    amplitudes = np.tile(np.hypot(*season.coefficients), 2) + 1e-12
    shares = np.append(np.ones(WAVES), amplitudes * len(amplitudes) / amplitudes.sum())  # a strong wave drifts more
    sources = np.minimum(np.arange(len(shares)), WAVES)
    prior = np.full(len(shares), 1e6)
    prior[WAVES:] = min((np.nanmax(task.known) - np.nanmin(task.known)) ** 2 / season.variance, 1e6)
    prior[SLOPE] = min(1e-3 + season.drift**2 / season.variance, 1e6)

    def run(y: Floats, settings: Floats, origins: Ints) -> tuple[float, Floats]:
        variances, memory = np.exp(settings[:MEMORY]), expit(settings[MEMORY])
        variances /= variances.sum()
        shocks = variances[sources] * shares
        prior[SWING] = shocks[SWING] / (1 - DAMPING**2)
        prior[DISTURBANCE] = shocks[DISTURBANCE] / (1 - memory**2)
        return run_filter(y, season.frequencies, variances[NOISE], shocks, memory, prior, origins)

    return run


def _projection(task: Task, leads: Ints) -> Callable[[Floats, Floats], Floats]:
    """The forecasts at those leads, as a function of the settings and of the states at the origins."""
    # A slope runs for a quarter of the history's length, and further only in so far as it is beyond doubt.
    run = np.minimum(leads, len(task.known) / 4)
    angles = 2 * np.pi * np.outer(task.season.frequencies, leads)
    swing = (1 - DAMPING**leads) / (1 - DAMPING)
    ones = np.ones(len(leads))
    effects = np.vstack([ones, run, swing, ones, np.cos(angles), np.sin(angles)])

    def project(settings: Floats, states: Floats) -> Floats:
        effects[DISTURBANCE] = expit(settings[MEMORY]) ** leads
        sure = states[:, SLOPE] * (1 - 1 / (1 + (states[:, -1] / SURE_SLOPE) ** 2))
        return states[:, :-1] @ effects + sure[:, None] * (leads - run)

    return project


@compiled
def run_filter(
    y: Floats, frequencies: Floats, noise: float, shocks: Floats, memory: float, prior: Floats, origins: Ints
) -> tuple[float, Floats]:
    """The negative Laplace log likelihood, and a row for each origin: the state, its waves' phase counted from there,
    then the slope's squared t statistic.

    level += slope + swing; swing *= DAMPING; disturbance *= memory; every state takes its shock;
    y = level + disturbance + sum(a cos + b sin) + noise. A gap is a step with no update.
    """
    size, count = len(shocks), len(frequencies)
    state, gain, loadings, cov = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros((size, size))
    for i in range(size):
        cov[i, i] = prior[i]
        loadings[i] = i != SLOPE and i != SWING and i < WAVES + count
    turn_cos, turn_sin = np.cos(2 * np.pi * frequencies), np.sin(2 * np.pi * frequencies)
    states = np.zeros((len(origins), size + 1))
    absolute_errors = log_deviations = 0.0
    readings = kept = 0
    for t in range(len(y)):
        state[LEVEL] += state[SLOPE] + state[SWING]
        state[SWING] *= DAMPING
        state[DISTURBANCE] *= memory
        for j in range(size):
            cov[LEVEL, j] += cov[SLOPE, j] + cov[SWING, j]
            cov[SWING, j] *= DAMPING
            cov[DISTURBANCE, j] *= memory
        for i in range(size):
            cov[i, LEVEL] += cov[i, SLOPE] + cov[i, SWING]
            cov[i, SWING] *= DAMPING
            cov[i, DISTURBANCE] *= memory
            cov[i, i] += shocks[i]
        for k in range(count):
            cos, sin = loadings[WAVES + k], loadings[WAVES + count + k]
            loadings[WAVES + k] = cos * turn_cos[k] - sin * turn_sin[k]
            loadings[WAVES + count + k] = sin * turn_cos[k] + cos * turn_sin[k]
        if np.isnan(y[t]):
            continue
        error, variance = y[t], noise
        gain[:] = 0.0
        for i in range(size):
            loading = loadings[i]
            error -= loading * state[i]
            for j in range(size):
                gain[j] += loading * cov[i, j]
        for i in range(size):
            variance += loadings[i] * gain[i]
        precision = 1 / np.sqrt(variance)
        for i in range(size):
            gain[i] *= precision
            state[i] += gain[i] * error * precision
        for i in range(size):
            share = gain[i]
            for j in range(size):
                cov[i, j] -= share * gain[j]
        readings += 1
        if readings > size - 2:  # the first readings only place the level, slope and waves
            absolute_errors += abs(error) * precision
            log_deviations -= np.log(precision)
        if kept < len(origins) and origins[kept] == t:
            for i in range(WAVES):
                states[kept, i] = state[i]
            for a in range(WAVES, WAVES + count):
                b = a + count
                states[kept, a] = state[a] * loadings[a] + state[b] * loadings[b]
                states[kept, b] = state[b] * loadings[a] - state[a] * loadings[b]
            deviation = 1.25 * absolute_errors / max(readings - size + 2, 1) + 1e-12
            states[kept, size] = (state[SLOPE] / deviation) ** 2 / cov[SLOPE, SLOPE] if absolute_errors else 0.0
            kept += 1
    scored = max(readings - size + 2, 1)
    return scored * np.log(absolute_errors / scored + 1e-12) + log_deviations, states

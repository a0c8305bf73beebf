"""The default method: the members' forecasts under weights measured on the series' own past."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.estimate import Estimate
from gapcast.tool.auto.forecast.members import MEMBERS, Backtest, backtest
from gapcast.tool.auto.forecast.spread import at_present_roughness, measure_spread
from gapcast.tool.auto.forecast.task import Task
from gapcast.tool.auto.forecast.trend_filter import structural
from gapcast.tool.auto.forecast.weights import fit_weights, shortness
from gapcast.tool.auto.periods import find_periods, repeating_cycle
from gapcast.tool.auto.sampling import latest, testable_lead
from gapcast.tool.auto.scale import choose_scale
from gapcast.tool.auto.waves import never_read, shortest_period

FEW_CYCLES = 3.5  # with this many, the last cycle has half of the prior weight
# What is read of a long history. The bounds keep the time flat.
SEARCHED_READINGS, SEARCHED_LEADS = 10_000, 600  # for periods; a far longer cycle is, over the forecast, just a slope
LEARNT_READINGS, LEARNT_LEADS, LEARNT_CYCLES = 4000, 10, 4


def combine(y: Floats, leads: Ints, levels: Sequence[float], hints: tuple[float, ...], seed: int) -> Estimate:
    """Forecast those leads past the end of y, which starts and ends with a reading."""
    near = testable_lead(y, leads)
    y = latest(y, max(SEARCHED_READINGS, SEARCHED_LEADS * near))
    found = find_periods(y, hints)
    shortest = shortest_period(y)
    # A calendar cycle too faint to prove may still help a little, and the members shrink what does not.
    periods = tuple(sorted({*found, *(float(hint) for hint in hints if shortest <= hint <= len(y) / 3)}))
    y = latest(y, int(max(LEARNT_READINGS, LEARNT_LEADS * near, LEARNT_CYCLES * max(periods, default=0))))
    scale = choose_scale(y)
    z = scale.apply(y)
    cycle = repeating_cycle(z, (*periods, *(hints or [7 * day for day in found])))  # with no calendar, try a week
    task = Task(
        z,
        origins=np.array([len(y) - 1]),
        leads=np.arange(1, near + 1),
        periods=periods,
        seed=seed,
        scale=scale,
        cycle=cycle,
    )
    past = backtest(task)

    weights = _weigh(past, slice(None))
    by_lead = np.array([np.interp(task.leads, past.leads, row) for row in weights])
    path = (by_lead * past.future).sum(axis=0)
    centre = path.take(leads - 1, mode="clip")
    shares = by_lead.take(leads - 1, axis=1, mode="clip")
    far = leads > near
    if far.any() and "structural" in past.names:
        centre[far], shares[:, far] = _beyond_the_tested(past, replace(task, leads=leads[far]), near, by_lead[:, -1])
    # The waves are free to do anything at phases that were never read, so straight lines cross those.
    unread = never_read(z, len(z) - 1 + leads, periods)
    centre = np.interp(leads, np.append(0, leads[~unread]), np.append(z[-1], centre[~unread]))

    held_out = _cross_fitted(past)
    errors = at_present_roughness(past.outcomes - held_out, task.y, past.origins, past.leads)
    spread = measure_spread(errors, past.origins, past.leads, slope=abs(z[-1] - z[0]) / (len(z) - 1))
    bands = {level: spread.band(centre, level, leads, scale) for level in levels}
    return Estimate(
        scale.undo(centre),
        *bands[levels[0]],
        weights={name: float(share) for name, share in zip(past.names, shares.mean(axis=1), strict=True)},
        error=spread.mean_error(scale.undo(past.outcomes) - scale.undo(held_out), past.leads, leads),
        periods=found,
        left_out=past.left_out,
        other_bands=bands,
    )


def _beyond_the_tested(past: Backtest, task: Task, near: int, weights: Floats) -> tuple[Floats, Floats]:
    """The forecast and the members' shares, as they hand over to the one member that is a model of the process."""
    model = structural(replace(task, leads=np.append(near, task.leads)))[0]
    distance = task.leads / near - 1
    centre = model[1:].copy()
    shares = np.zeros((len(weights), len(distance)))
    for row, name in enumerate(past.names):
        member = MEMBERS[name]
        if member.fading is None:
            shares[row] = weights[row] * np.exp(-distance)
            away = past.future[row, -1] - model[0]
        else:
            shares[row] = weights[row] * np.exp(-member.fading * distance)
            away = member.forecast(task)[0] - model[1:]
        centre += shares[row] * away
    shares[past.names.index("structural")] += 1 - shares.sum(axis=0)
    return centre, shares


def _weigh(past: Backtest, rows: slice) -> Floats:
    members = [MEMBERS[name] for name in past.names]
    short = shortness(past.origins)
    usual = np.array([member.prior(short, past.task.persistence) for member in members])
    # None of the others can learn a season from a cycle or two, and then be tested on it.
    usual[np.array(past.names) == "last cycle"] = usual.sum() * (FEW_CYCLES * past.task.cycle / len(past.task.y)) ** 6
    # A plain guess that the usual blend cannot beat becomes the prior: noise and random walks get no false detail.
    priors = np.vstack([usual, np.eye(len(usual))[[member.alone for member in members]]])
    priors = np.array([prior / prior.sum() for prior in priors if prior.any()])
    return fit_weights((past.outcomes - past.forecasts)[:, rows], past.origins[rows], past.leads, priors)


def _cross_fitted(past: Backtest) -> Floats:
    """The joint forecasts from each half of the origins, under weights fitted on the other half."""
    early, late = slice(len(past.origins) // 2), slice(len(past.origins) // 2, None)
    halves = [(past.forecasts[:, rows], _weigh(past, other)) for rows, other in ((early, late), (late, early))]
    return np.vstack([np.einsum("mol,ml->ol", *half) for half in halves])

"""Which of day, month and year comes first, decided from the whole column."""

import re

import numpy as np
import pandas as pd

from gapcast.tool.files.calendar import Times, calendar_dates
from gapcast.tool.files.words import quote

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def choose_order(readings: dict[str, Times], cells: list[str]) -> tuple[str, Times]:
    """The order in which the dates exist and, if they exist in several, the only one that makes a compact series."""
    faults = {order: int(np.isnat(times).sum()) for order, times in readings.items()}
    # A few impossible dates may be typing errors, which must not hand the column to another order.
    orders = [order for order in readings if faults[order] <= min(faults.values()) + max(1, len(cells) // 50)]
    if len(orders) > 1:
        density = {order: _density(readings[order]) for order in orders}
        if (best := max(density.values())) >= 0.5:
            orders = [order for order in orders if density[order] > best / 4]
            if len(cells) >= 20:
                orders = [order for order in orders if density[order] == best and not _turns(readings[order])] or orders
    orders = [order for order in orders if faults[order] == min(faults[other] for other in orders)]
    first = readings[orders[0]]
    for other in orders[1:]:
        differ = np.flatnonzero((first != readings[other]) & ~np.isnat(first) & ~np.isnat(readings[other]))
        if len(differ):
            cell = cells[differ[0]].strip()
            mark = re.findall(r"\d([-/. ])", cell + " ")[0]
            year = "%Y" if re.search(r"\d{4}", cell) else "%y"
            formats = [mark.join(year if part == "y" else f"%{part}" for part in order) for order in orders]
            raise ValueError(
                f"the date {quote(cell)} may be {' or '.join(ORDERS[order] for order in orders)}, and no other row "
                f"settles it; give {' or '.join(f'--date-format {form!r}' for form in formats)}"
            )
    return orders[0], first


def _density(times: Times) -> float:
    """The share of the steps between the first time and the last that are present."""
    times = np.unique(times[~np.isnat(times)])
    if len(times) < 2:
        return 0.0
    months = times.astype("M8[M]")
    steps = np.diff(months if np.ptp(times - months) == np.timedelta64(0, "D") else times).astype(np.float64)
    return float(np.quantile(steps, 0.25, method="lower") / steps.mean())


def _turns(times: Times) -> int:
    """How many rows go against the direction of the rest."""
    steps = np.diff(times[~np.isnat(times)]).astype(np.int64)
    return int(min((steps < 0).sum(), (steps > 0).sum()))


def refuse_partial_swap(times: Times, cells: list[str]) -> None:
    """A spreadsheet set for another country swaps day and month where it can, which is up to the 12th."""
    if not (turns := _turns(times)):
        return
    index = pd.DatetimeIndex(times)
    year, month, day = (part.to_numpy(dtype=float) for part in (index.year, index.month, index.day))
    swapped = np.where(day <= 12, calendar_dates(year, day, month) + (times - times.astype("M8[D]")), times)
    if (day > 12).any() and _turns(swapped) < turns / 4 and _density(swapped) >= max(0.5, 0.9 * _density(times)):
        refuse_disorder(times, cells, "day and month seem to be swapped in the dates up to the 12th of each month")


def refuse_disorder(times: Times, cells: list[str], cause: str) -> None:
    known = np.flatnonzero(~np.isnat(times))
    steps = np.sign(np.diff(times[known]).astype(np.int64))
    against = known[1:][steps == (-1 if steps.sum() >= 0 else 1)]
    if len(against):
        raise ValueError(f"{quote(cells[against[0]])} is out of order: {cause}; write all dates like 2021-01-31")

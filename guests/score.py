"""Score the guests on the leaderboard's masks, and time every method beside them. `make guests` runs this.

Keep the machine otherwise idle, since the times are committed.
"""

import platform
from functools import partial

import methods
import pandas as pd

from gapcast.pipeline.notebooks import defaults, find
from gapcast.study import benchmark, benchmark_forecasts
from gapcast.study.entrants import FILLS, FORECASTS
from gapcast.study.leaderboard import FOLDER, NETWORK_FILLS

plan = defaults(find("10"))
common = {"seed": plan["seed"], "length": plan["length"], "timed": True}
single = common | {"series": plan["series"], "gaps": plan["gaps"]}
fills = partial(benchmark, rates=plan["rates"], **single)
forecasts = partial(benchmark_forecasts, horizon=plan["horizon"], **single)
networks = partial(
    benchmark,
    series=plan["networks"],
    together=True,
    gaps=plan["network_gaps"],
    rates=plan["network_rates"],
    **common,
)


def save(table: pd.DataFrame, name: str) -> None:
    FOLDER.mkdir(exist_ok=True)
    table.to_csv(FOLDER / f"{name}.csv", index=False, float_format="%.6g", lineterminator="\n")


if __name__ == "__main__":
    guests = {
        "Forecasts": forecasts({"Chronos-2": methods.chronos}, against="last-value", runs=plan["origins"]).runs,
        "Networks": networks({"SAITS": methods.saits}, against="linear", runs=plan["network_runs"]).runs,
    }
    others = {
        "Fills": fills(against=FILLS, runs=1).runs,
        "Forecasts": forecasts(against=FORECASTS, runs=1).runs,
        "Networks": networks(against=NETWORK_FILLS, runs=1).runs,
    }
    for task, runs in guests.items():
        save(runs.drop(columns="seconds"), task.lower())

    # The first run is enough for a time, and gives every method the same cases.
    timed = pd.concat(runs.assign(task=task) for task, runs in [*others.items(), *guests.items()])
    first_run = timed[timed["run"] == 0]
    save(first_run.groupby(["task", "method"], sort=False)["seconds"].median().reset_index(), "seconds")

    versions = methods.versions() | {"Python": platform.python_version()}
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())
    settings = pd.DataFrame(methods.SETTINGS.items(), columns=["guest", "settings"])
    save(settings.assign(versions=listed), "settings")

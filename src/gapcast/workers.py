"""How many processes work at once. `python -m gapcast.workers` prints it, for make."""

import os

import joblib


class WorkersError(ValueError):
    """The number of workers that was asked for is no number."""


def worker_count() -> int:
    """GAPCAST_WORKERS, or every core. As in joblib, -2 is all but one."""
    given = os.environ.get("GAPCAST_WORKERS") or "auto"
    try:
        return joblib.cpu_count() if given == "auto" else joblib.effective_n_jobs(int(given))
    except ValueError:
        raise WorkersError(f"GAPCAST_WORKERS must be a number of processes or auto, not {given!r}") from None


if __name__ == "__main__":
    print(worker_count())

"""Fill and forecast incomplete time series."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Filled", "Forecast", "compare", "datasets", "fill", "forecast", "read"]

if TYPE_CHECKING:
    from gapcast import datasets
    from gapcast.api.comparing import compare
    from gapcast.api.filling import fill
    from gapcast.api.forecasting import forecast
    from gapcast.api.results import Filled, Forecast
    from gapcast.files.reading import read
else:
    # Each name is imported on first use, so that `gapcast --help` waits for neither pandas nor numba.
    _HOMES = {
        "Filled": "api.results",
        "Forecast": "api.results",
        "compare": "api.comparing",
        "fill": "api.filling",
        "forecast": "api.forecasting",
        "read": "files.reading",
    }

    def __getattr__(name: str) -> object:
        if name == "datasets":
            return import_module("gapcast.datasets")
        if name in _HOMES:
            return getattr(import_module(f"gapcast.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'gapcast' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

"""Fill and forecast incomplete time series."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Filled", "Forecast", "GridError", "Result", "compare", "datasets", "fill", "forecast", "read"]

if TYPE_CHECKING:
    from gapcast import datasets
    from gapcast.tool.api.comparing import compare
    from gapcast.tool.api.filling import fill
    from gapcast.tool.api.forecasting import forecast
    from gapcast.tool.api.results import Filled, Forecast, Result
    from gapcast.tool.files.reading import read
    from gapcast.tool.grid.layout import GridError
else:
    # Each name is imported on first use, so that `gapcast --help` waits for neither pandas nor numba.
    _HOMES = {
        "Filled": "api.results",
        "Forecast": "api.results",
        "GridError": "grid.layout",
        "Result": "api.results",
        "compare": "api.comparing",
        "fill": "api.filling",
        "forecast": "api.forecasting",
        "read": "files.reading",
    }

    def __getattr__(name: str) -> object:
        if name == "datasets":
            return import_module("gapcast.datasets")
        if name in _HOMES:
            return getattr(import_module(f"gapcast.tool.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'gapcast' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

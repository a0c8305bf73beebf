"""An ensemble's members from whatever fills and learner a reader gives."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from gapcast.arrays import Floats
from gapcast.forecasters.ensemble import Members, train_members
from gapcast.imputers.em import Fits
from gapcast.imputers.guard import guarded
from gapcast.networks.training import LAGS, Network, inputs

Fills = Mapping[str, Callable[..., Any]] | Iterable[Callable[..., Any]]


def members_on(y: Floats, fills: Fills, learner: Any, rng: np.random.Generator) -> Members:
    """One model on each fill of y. The learner is a trainer, such as `train_mlp`, or a scikit-learn regressor."""
    if isinstance(fills, Mapping):
        named = list(fills.items())
    else:
        named = [(getattr(fill, "__name__", "fill"), fill) for fill in fills]
    fits: Fits = {}
    filled = [guarded(sharing(fill, fits), name)(y, seed=rng) for name, fill in named]
    train = partial(_train_regressor, learner) if hasattr(learner, "fit") else learner
    return train_members(y, filled, train, seed=rng)


def sharing(fill: Callable[..., Any], fits: Fits) -> Callable[..., Any]:
    """The fill, keeping its model in `fits` if it takes `shared_fits`: EM's selections then fit one model for all."""
    return partial(fill, shared_fits=fits) if "shared_fits" in inspect.signature(fill).parameters else fill


def _train_regressor(regressor: Any, z: Floats, validation_error: Any, rng: np.random.Generator) -> Network:
    from sklearn.base import clone  # slow to import, and the dissertation's own networks do without it

    model = clone(regressor)
    unseeded = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
    return model.fit(inputs(z), z[LAGS:]).predict

"""The leaderboard's guests, as functions for the benchmarks. They run in the environment of `make guests`."""

import os
from contextlib import redirect_stdout
from functools import cache
from importlib.metadata import version
from math import ceil
from pathlib import Path

import numpy as np
import torch
from chronos import Chronos2Pipeline
from huggingface_hub import hf_hub_download
from numpy.lib.stride_tricks import sliding_window_view
from transformers.utils.logging import disable_progress_bar

from gapcast.arrays import Floats, Ints

# PyPOTS prints a banner when it is imported.
with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
    from pypots.imputation import SAITS
    from pypots.utils.logging import logger
    from pypots.utils.random import set_random_seed

logger.setLevel("ERROR")
disable_progress_bar()
torch.set_num_threads(1)  # as for every other method

MODEL = "amazon/chronos-2"
DECILES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]

# The base model of Du et al. (2023), which is also the example in PyPOTS's manual.
BASE_MODEL = {"n_layers": 2, "d_model": 256, "n_heads": 4, "d_k": 64, "d_v": 64, "d_ffn": 128, "dropout": 0.1}
# The window and the share held out are those of their study of air quality. The batch is PyPOTS's default.
WINDOW = 24
HELD_OUT = 0.1
BATCH = 32
# Our limit. It counts updates of the weights, so that a short table trains as long as any.
UPDATES = 1300

SETTINGS = {
    "Chronos-2": (
        f"The pretrained model {MODEL} forecasts each series alone, with its default settings and no further training, "
        "from the history up to its last reading, with the gaps unfilled."
    ),
    "SAITS": (
        f"Its makers' base model ({BASE_MODEL['n_layers']} layers a block, of width {BASE_MODEL['d_model']}) learns "
        f"from every window of {WINDOW} steps of the gappy, standardised table, by hiding scattered readings, for up "
        f"to {UPDATES:,} batches of {BATCH} windows, and keeps the epoch that best fills a held-out {HELD_OUT:.0%} of "
        "the readings."
    ),
}


def versions() -> dict[str, str]:
    """Of the guests' packages, and the revision of the pretrained model."""
    packages = {name: version(name) for name in ("chronos-forecasting", "pypots", "torch", "transformers")}
    snapshot = Path(hf_hub_download(MODEL, "config.json")).parent
    return packages | {MODEL: snapshot.name}


def chronos(y: Floats, horizon: int) -> dict[float, Floats]:
    """The deciles of Chronos-2's forecast. The model reads NaN as missing."""
    # A history that ends in NaN can make it lose even a clean cycle, so it forecasts from the last reading on.
    history = y[: np.flatnonzero(~np.isnan(y))[-1] + 1]
    leads = len(y) - len(history) + horizon
    quantiles, _ = _pretrained().predict_quantiles([torch.tensor(history)], leads, quantile_levels=DECILES)
    leads_by_levels = quantiles[0][0].double().numpy()  # of the only series, and its only variable
    return dict(zip(DECILES, leads_by_levels[-horizon:].T, strict=True))


@cache
def _pretrained() -> Chronos2Pipeline:
    return Chronos2Pipeline.from_pretrained(MODEL, device_map="cpu")


def saits(table: Floats, seed: int) -> Floats:
    """Fill steps by stations with SAITS, trained on this table alone. Each gap gets the mean over its windows."""
    mean = np.nanmean(table, axis=0)
    spread = np.nanstd(table, axis=0)
    spread[spread == 0] = 1
    standard = (table - mean) / spread

    windows = sliding_window_view(np.arange(len(table)), WINDOW)  # a row of steps for each
    estimates = _trained(standard, windows, seed).impute({"X": standard[windows]})

    total = np.zeros(table.shape)
    np.add.at(total, windows, estimates)
    average = total / np.bincount(windows.ravel())[:, None]
    return np.where(np.isnan(table), mean + spread * average, table)


def _trained(table: Floats, windows: Ints, seed: int) -> SAITS:
    """PyPOTS keeps the weights of the epoch that best fills the held-out readings."""
    set_random_seed(seed)
    held_out = np.random.default_rng(seed).random(table.shape) < HELD_OUT
    training = np.where(held_out, np.nan, table)
    side_by_side = windows[::WINDOW]
    epochs = UPDATES // ceil(len(windows) / BATCH)
    model = SAITS(WINDOW, table.shape[1], **BASE_MODEL, batch_size=BATCH, epochs=epochs, device="cpu")
    model.fit({"X": training[windows]}, {"X": training[side_by_side], "X_ori": table[side_by_side]})
    return model

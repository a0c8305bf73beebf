"""The compiled inner loops against plain NumPy and STUMPY."""

import numpy as np
import stumpy
from timing import speedup

from gapcast import datasets
from gapcast.gaps import find_runs
from gapcast.imputers.linear import linear
from gapcast.imputers.wdc import FLANKS, wdc
from gapcast.networks import fir, mlp
from gapcast.networks.training import LAGS, inputs
from gapcast.study import masks
from gapcast.vectors import padded

SUNSPOTS = datasets.load("sunspots").to_numpy()[-2000:]
Z = (SUNSPOTS[:1200] - SUNSPOTS.mean()) / (2 * SUNSPOTS.std())


def wdc_search():
    y = masks.scattered(SUNSPOTS, 10, np.random.default_rng(0))
    line = linear(y)

    def with_stumpy():
        for start, end in zip(*find_runs(np.isnan(y)), strict=True):
            for flank in FLANKS:
                stumpy.mass(line[max(start - flank, 0) : end + flank], line).argmin()

    return speedup(lambda: wdc(y, sweeps=1), with_stumpy, 2), speedup(lambda: wdc(y), with_stumpy, 2)


def numpy_ekf_epoch(weights, covariance, windows, targets, noise, drift):
    layer, outgoing = weights[: -mlp.HIDDEN - 1].reshape(mlp.HIDDEN, -1), weights[-mlp.HIDDEN - 1 : -1]
    for window, target in zip(np.column_stack([windows, np.ones(len(windows))]), targets, strict=True):
        activity = np.tanh(layer @ window)
        jacobian = np.concatenate([np.outer(outgoing * (1 - activity**2), window).ravel(), activity, [1]])
        spread = covariance @ jacobian
        gain = spread / (jacobian @ spread + noise)
        weights += gain * (target - activity @ outgoing - weights[-1])
        covariance -= np.outer(gain, spread)
        covariance.flat[:: len(weights) + 1] += drift


def ekf_epoch():
    start, windows = np.random.default_rng(0).normal(0, 0.3, mlp.HIDDEN * (LAGS + 2) + 1), inputs(Z)

    def trained(epoch):
        weights, covariance = start.copy(), 0.3 * np.eye(len(start))
        if epoch is mlp.ekf_epoch:
            covariance = padded(covariance)
        epoch(weights, covariance, windows, Z[LAGS:], 0.1, mlp.PROCESS_NOISE)
        return weights

    np.testing.assert_allclose(trained(mlp.ekf_epoch), trained(numpy_ekf_epoch), atol=1e-6)
    return speedup(lambda: trained(mlp.ekf_epoch), lambda: trained(numpy_ekf_epoch))


def numpy_fir_epoch(weights, z, rate, taps):
    outputs = len(z) - LAGS
    incoming, bias, outgoing = weights[: fir.INPUT_TAPS], weights[fir.INPUT_TAPS], weights[-1 - taps : -1]
    activity, errors = np.empty((outputs + taps - 1, fir.HIDDEN)), np.zeros(outputs + 2 * (taps - 1))
    for t in range(len(errors)):
        if t < len(activity):
            activity[t] = np.tanh(z[t : t + fir.INPUT_TAPS] @ incoming + bias)
        if (oldest := t - taps + 1) < 0:
            continue
        if oldest < outputs:
            errors[t] = rate * (z[oldest + LAGS] - np.vdot(outgoing, activity[oldest : t + 1]) - weights[-1, 0])
        delta = errors[oldest : t + 1][::-1] @ outgoing * (1 - activity[oldest] ** 2)
        incoming += np.outer(z[oldest : oldest + fir.INPUT_TAPS], delta)
        bias += delta
        if oldest < outputs:
            outgoing += errors[t] * activity[oldest : t + 1]
            weights[-1, 0] += errors[t]


def fir_epoch():
    start = np.random.default_rng(0).normal(0, 0.15, (fir.ROWS, fir.HIDDEN))

    def trained(epoch):
        weights = padded(start)
        epoch(weights, Z, fir.RATE, fir.OUTPUT_TAPS)
        return weights

    np.testing.assert_allclose(trained(fir.fir_epoch), trained(numpy_fir_epoch), atol=1e-9)
    return speedup(lambda: trained(fir.fir_epoch), lambda: trained(numpy_fir_epoch))


def main():
    sweep, whole = wdc_search()
    print(f"WDC's search against stumpy.mass (another distance): {sweep:.1f}x faster; all its sweeps {whole:.1f}x")
    print(f"An EKF epoch against NumPy: {ekf_epoch():.1f}x faster")
    print(f"A FIR epoch against NumPy: {fir_epoch():.1f}x faster")

"""Fill-in methods. Each takes an array with NaN where values are missing and returns a filled copy."""

from collections.abc import Callable

from gapcast.arrays import Floats
from gapcast.imputers import em, ksegments, linear, mi, ocsfcm, previous, regem, smoothing_spline, spline, wdc

IMPUTERS: dict[str, Callable[..., Floats]] = {
    "linear": linear.linear,
    "previous": previous.previous,
    "spline": spline.spline,
    "smoothing-spline": smoothing_spline.smoothing_spline,
    "em": em.em,
    "em-random": em.em_random,
    "regem": regem.regem,
    "regem-random": regem.regem_random,
    "mi": mi.mi,
    "ocsfcm": ocsfcm.ocsfcm,
    "k-segments": ksegments.ksegments,
    "wdc": wdc.wdc,
}

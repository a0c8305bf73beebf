"""The array types of the numerical methods, and the decorator that compiles their inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Seed = int | np.random.Generator

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile with numba and cache on disk.

    numba notices edits to the function's own file alone, so keep compiled callers and callees in one module.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))

"""The array types of the numerical methods, and the decorator that compiles their inner loops."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from gapcast.sources import imports_stamp

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Seed = int | np.random.Generator

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: Any) -> Function:
    """Compile with numba and cache on disk.

    numba freezes imported constants and functions into the machine code, but watches only the function's own file.
    It names the cache after the function, so the name is made to change with every file that this one imports.
    """
    import numba  # here, so that reading a file does not wait for it

    function.__qualname__ += f"_{imports_stamp(function.__module__)}"
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder can be written to, so each run compiles again
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile into the body of each caller. Passing tuples of arrays can cost more than a short loop over them."""
    return compiled(function, forceinline=True)

"""Eight floats that compiled code treats as one number, as a processor's vector instructions do.

numba vectorises long loops by itself, but those of the networks and of EM are too short for that. In compiled code:

    v = load(array, k)          is    v = array[8 * k : 8 * k + 8]
    v = load(array, (row, k))   is    the same within array[row], read flat
    store(array, (row, k), v)   writes v to that place
    total(v), root(v)           are   v.sum(), np.sqrt(v)

and +, -, *, /, min and max work entry by entry, on two vectors or on a vector and a number. Bounds are not checked,
and an index is never negative. Every operation is rounded as written, so all processors give the same bits.
"""

import operator
from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from gapcast.arrays import Floats, compiled

LANES = 8
MACHINE_TYPE = ir.VectorType(ir.DoubleType(), LANES)


@compiled
def aligned_zeros(size: int) -> Floats:
    """Zeros that start at a multiple of a vector's size in memory, where the processor reads them fastest."""
    memory = np.zeros(size + LANES)
    first = LANES - np.int64(memory.ctypes.data) // memory.itemsize % LANES
    return memory[first : first + size]


def padded(matrix: Floats) -> Floats:
    """An aligned copy, its rows filled up with zeros to whole vectors."""
    rows, columns = matrix.shape
    width = LANES * ceil(columns / LANES)
    copy = aligned_zeros(rows * width).reshape(rows, width)
    copy[:, :columns] = matrix
    return copy


class Vector(types.Type):
    """The type by which numba knows a vector."""


VECTOR = Vector("Vector")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, MACHINE_TYPE)


# An intrinsic gets its arguments' types. It returns its signature, and a function that emits the instructions.
intrinsic: Callable[..., Callable[..., Any]] = extending.intrinsic


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return VECTOR(array, index), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, index, VECTOR), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for distance in (4, 2, 1):
            sums = builder.fadd(sums, _shuffled(builder, sums, [(lane + distance) % LANES for lane in range(LANES)]))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float64(VECTOR), emit


@intrinsic
def repeated(_: Any, number: Any) -> Any:
    """The number in every entry. A vector stays as it is."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if number == VECTOR:
            return arguments[0]
        first = builder.insert_element(MACHINE_TYPE(None), arguments[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * LANES)

    return VECTOR(VECTOR if number == VECTOR else types.float64), emit


@intrinsic
def root(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(MACHINE_TYPE, [MACHINE_TYPE])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f64"), arguments)

    return VECTOR(VECTOR), emit


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    if kind.dtype != types.float64 or kind.layout != "C":
        raise TypeError(f"vectors need a contiguous array of floats, not {kind}")
    array = context.make_array(kind)(context, builder, arguments[0])
    *row, k = cgutils.unpack_tuple(builder, arguments[1]) if kind.ndim > 1 else [arguments[1]]
    zeros = [context.get_constant(types.intp, 0)] * (kind.ndim - len(row))
    start = cgutils.get_item_pointer(context, builder, kind, array, row + zeros)
    return builder.gep(builder.bitcast(start, MACHINE_TYPE.as_pointer()), [k])


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), LANES)(lanes))


def _define(function: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    """Let `function` take two vectors, or a vector and a number."""

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return VECTOR(VECTOR, VECTOR), lambda context, builder, signature, arguments: instruction(builder, *arguments)

    def on_vectors(a: Any, b: Any) -> Any:
        return apply(repeated(a), repeated(b))

    @overload(function)
    def choose(a: Any, b: Any) -> Any:
        return on_vectors if VECTOR in (a, b) else None


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.isub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), b, a))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))

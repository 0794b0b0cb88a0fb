"""Arithmetic on short rows, eight numbers at a time.

LLVM vectorises only long loops without calls, and a family's rows hold a few dozen numbers. So rows
are padded to whole blocks, and log and exp are spelled out.
"""

import math

import numpy as np

from mixbn._numba.decorators import inlined_kernel
from mixbn._numba.intrinsics import LANES, subtract_block
from mixbn.arrays import Floats

_LOG_2 = math.log(2)
MANTISSA_BITS = 52
_ROOT_HALF_BITS = np.float64(math.sqrt(0.5)).view(np.int64)
ONE_BITS = np.float64(1).view(np.int64)
_LOG_PER_BIT = _LOG_2 / 2**MANTISSA_BITS
_ATANH_SERIES = tuple(2 / power for power in range(17, 0, -2))
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


def padded_zeros(*shape: int) -> Floats:
    """Zeros whose rows are whole blocks, each on its own cache line."""
    shape = (*shape[:-1], -(-shape[-1] // LANES) * LANES)
    memory = np.zeros(math.prod(shape) + LANES)
    offset = -memory.ctypes.data // memory.itemsize % LANES
    return memory[offset : offset + math.prod(shape)].reshape(shape)


def padded(matrix: Floats) -> Floats:
    copy = padded_zeros(*matrix.shape)
    copy[..., : matrix.shape[-1]] = matrix
    return copy


@inlined_kernel
def subtract_multiple(
    into: Floats, minuend: Floats, factor: float, source: Floats, stop: int
) -> None:
    """into = minuend - factor * source, on the blocks that cover the first `stop` numbers."""
    block = 0
    while block < stop:
        subtract_block(into, minuend, factor, source, block)
        block += LANES


@inlined_kernel
def vector_log(value: float) -> float:
    """The logarithm of a positive number, to about 1e-15."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> MANTISSA_BITS
    mantissa = np.int64(bits - (exponent << MANTISSA_BITS)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return float(series * ratio + np.int32(exponent) * _LOG_2)


@inlined_kernel
def vector_exp(value: float) -> float:
    """The exponential, to about 1e-13 of itself, of a number clipped to +-700."""
    value = min(max(value, -700.0), 700.0)
    exponent = np.floor(value * (1 / _LOG_2) + 0.5)
    remainder = value - exponent * _LOG_2
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * remainder + coefficient
    return float(series * np.int64((np.int32(exponent) + 1023) << MANTISSA_BITS).view(np.float64))


@inlined_kernel
def rough_log(value: float) -> float:
    """The logarithm to within 0.06, read off the number's bits."""
    return float((np.float64(value).view(np.int64) - ONE_BITS) * _LOG_PER_BIT)


@inlined_kernel
def rough_exp(value: float) -> float:
    """The inverse of `rough_log`, for a number up to 0. Below -30 it gives 0."""
    bits = np.int64(max(value, -30.0) * (1 / _LOG_PER_BIT)) + ONE_BITS
    return float(np.int64(bits).view(np.float64)) if value > -30 else 0.0

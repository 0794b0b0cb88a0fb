"""Sets of nodes as bits, 64 to a word."""

import numpy as np

from mixbn._numba.decorators import inlined_kernel
from mixbn.arrays import Bits, Bools

ONE = np.uint64(1)


def to_bits(flags: Bools) -> Bits:
    """Along the last axis."""
    whole = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 64), np.bool_)
    whole[..., : flags.shape[-1]] = flags
    return np.packbits(whole, axis=-1, bitorder="little").view("<u8")


@inlined_kernel
def add_member(members: Bits, node: int) -> None:
    members[node >> 6] |= ONE << np.uint64(node & 63)


@inlined_kernel
def has_member(members: Bits, node: int) -> bool:
    return bool((members[node >> 6] >> np.uint64(node & 63)) & ONE)

"""What the engine takes from numba's and llvmlite's insides. A failure here means that they
changed: mend `mixbn/_numba/`, and then raise the upper bounds in pyproject.toml."""

import ast
import os
from pathlib import Path

import numba
import numpy as np
import pytest

import mixbn
from mixbn._numba.decorators import CACHE_FOLDER, inner_kernel, kernel
from mixbn._numba.intrinsics import count_bits, lowest_bit, reassociated_add


@inner_kernel
def _at(values, place):
    return values[place]


@kernel
def _ends(values, last):
    return _at(values, 0) + _at(values, 1) + _at(values, last)


def test_no_other_package_imports_numba_or_llvmlite():
    def libraries(path):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (name.name.partition(".")[0] for name in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield (node.module or "").partition(".")[0]

    paths = Path(mixbn.__file__).parent.rglob("*.py")
    users = {path.parent.name for path in paths if {"numba", "llvmlite"} & {*libraries(path)}}
    assert users == {"_numba"}


def test_a_callee_is_compiled_once_for_all_constants_and_has_an_entry_when_called():
    values = np.arange(1.0, 5.0)
    uncached = numba.njit(_ends.py_func)
    assert uncached(values, 3) == 7
    assert len(_at.signatures) == 1, "numba no longer asks get_call_template"
    assert _at(values, 2) == 3


def test_an_inner_kernel_cannot_make_arrays():
    with pytest.raises(numba.TypingError, match="zeros"):
        inner_kernel(lambda size: np.zeros(size).sum())(3)


def test_kernels_are_cached_in_the_engines_own_folder():
    assert Path(_ends.stats.cache_path).is_relative_to(CACHE_FOLDER)
    assert str(CACHE_FOLDER) != numba.config.CACHE_DIR


def test_the_intrinsics():
    @numba.njit
    def used(bits):
        return count_bits(bits), lowest_bit(bits), reassociated_add(0.25, 0.5)

    assert used(np.uint64(2**63 + 2**40 + 2**5)) == (3, 5, 0.75)


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="for the bounds-checked run")
def test_bounds_checking_reaches_inner_kernels():
    with pytest.raises(IndexError):
        _ends(np.ones(3), 3)

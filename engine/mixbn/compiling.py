"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Bits = NDArray[np.uint64]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _cache_folder() -> Path:
    # numba notices a change in a kernel's own file, but not in a callee's: so key on them all.
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"kernel" in source))
    base = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("mixbn"))
    return base / digest.hexdigest()[:16]


CACHE_FOLDER = _cache_folder()


def kernel(function: _Function) -> _Function:
    """Compile a function to run without the GIL."""
    return _compile(function)


def inner_kernel(function: _Function) -> _Function:
    """Compile without numba's reference counting, so it must not make or return arrays."""
    return _compile(function, _nrt=False, no_cfunc_wrapper=True)


def inlined_kernel(function: _Function) -> _Function:
    """An inner kernel that is copied into its callers, so that their loops can be vectorised."""
    return _compile(function, _nrt=False, no_cfunc_wrapper=True, forceinline=True)


def view_kernel(function: _Function) -> _Function:
    """Written into its callers before they are compiled, so it may return views to any kernel."""
    return _compile(function, inline="always")


def _compile(function: _Function, **options: bool | str) -> _Function:
    # numba reads the folder when it decorates, so other libraries' kernels are unaffected.
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    try:
        # Of fast-math, only fused multiply-add: the rest would mishandle infinite log odds.
        compiler = numba.njit(
            cache=True, nogil=True, error_model="numpy", fastmath={"contract"}, **options
        )
        return cast(_Function, compiler(function))
    finally:
        numba.config.CACHE_DIR = usual_folder

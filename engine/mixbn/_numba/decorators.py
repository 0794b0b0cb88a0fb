"""How kernels are compiled and cached."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.registry import CPUDispatcher

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _cache_folder() -> Path:
    # numba notices a change in a kernel's own file, but not in a callee's: so key on them all.
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"kernel" in source))
    base = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("mixbn"))
    # Nor does it notice that a cached kernel lacks bounds checks.
    return base / ("bounds-checked" if numba.config.BOUNDSCHECK else "") / digest.hexdigest()[:16]


CACHE_FOLDER = _cache_folder()
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    # Only fused multiply-add: the rest would mishandle infinite log odds.
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile a callee again for each constant that it is given."""
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


class _InnerKernel(_Kernel):
    """It has no entry from Python, which takes long to compile. A test that calls it gets one."""

    def __call__(self, *args: Any) -> Any:
        return self._with_entry(*args)

    @functools.cached_property
    def _with_entry(self) -> Any:
        return numba.jit(self.py_func, **self.targetoptions | {"no_cpython_wrapper": False})


def kernel(function: _Function) -> _Function:
    """Compile a function to run without the GIL."""
    return _compile(function, _Kernel)


def inner_kernel(function: _Function) -> _Function:
    """Compile without numba's reference counting, so it must not make or return arrays."""
    return _compile(function, _InnerKernel, _nrt=False, no_cpython_wrapper=True)


def inlined_kernel(function: _Function) -> _Function:
    """An inner kernel that is copied into its callers, so that their loops can be vectorised."""
    return _compile(function, _InnerKernel, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def view_kernel(function: _Function) -> _Function:
    """Written into its callers before they are compiled, so it may return views to any kernel."""
    return _compile(function, _Kernel, inline="always")


def _compile(function: _Function, kind: type[_Kernel], **options: bool | str) -> _Function:
    compiled = kind(function, targetoptions=_OPTIONS | options)
    # numba reads the folder just here, so other libraries' kernels are unaffected.
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    try:
        compiled.enable_caching()
    finally:
        numba.config.CACHE_DIR = usual_folder
    return cast(_Function, compiled)

"""All compilation goes through here.

A `@kernel` stays an ordinary Python function, and is compiled into any kernel that calls it. So
edits between ticks run the tick's own code, uncompiled. An `Entry` is a compiled function that
Python calls; each costs seconds to compile, so there are few.
"""

import gc
import hashlib
import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import EnumMeta
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, Generic, ParamSpec, TypeVar, cast

import numba
import numpy as np
from llvmlite.binding import add_symbol
from numba.core import types
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import infer_global
from numpy.typing import NDArray
from platformdirs import user_cache_dir

from elevator_engine import linking, lowering
from elevator_engine.linking import EntryCompiler, KernelCompiler
from elevator_engine.state import native
from elevator_engine.state.memory import State

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Arguments of an entry. It trusts these types, so callers pass exactly them, C-contiguous.
Longs = Annotated[NDArray[np.int64], types.int64[::1]]
Longs2D = Annotated[NDArray[np.int64], types.int64[:, ::1]]
Floats = Annotated[NDArray[np.float64], types.float64[::1]]
Floats2D = Annotated[NDArray[np.float64], types.float64[:, ::1]]
Singles = Annotated[NDArray[np.float32], types.float32[::1]]
Singles2D = Annotated[NDArray[np.float32], types.float32[:, ::1]]
Bytes = Annotated[NDArray[np.uint8], types.uint8[::1]]
Bytes2D = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]
Flags = Annotated[NDArray[np.bool_], types.boolean[::1]]
Flags2D = Annotated[NDArray[np.bool_], types.boolean[:, ::1]]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}
# Without Numba's runtime, kernels cannot allocate and keep no reference counts.
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_kernels: dict[Callable[..., Any], Any] = {}
_compiling = threading.RLock()


@cache
def _source(file: str | Path) -> bytes:
    """Read when the file is imported, so a later edit cannot lend its hash to the older code."""
    return Path(file).read_bytes()


_STATE_FILES = Path(native.__file__).parent.glob("*.py")
_MACHINERY = tuple(map(_source, (__file__, linking.__file__, lowering.__file__, *_STATE_FILES)))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Takes every integer as 64 bits, so that each kernel is compiled once."""

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        whole = types.Integer | types.IntEnumMember
        args = [types.int64 if isinstance(a, whole) else types.unliteral(a) for a in args]
        return super().get_call_template(args, keywords)


def _register(function: F, **options: Any) -> F:
    _source(function.__code__.co_filename)
    # Left unset, `forceinline` is inherited, and every call of every kernel becomes a copy of it.
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": False} | options
    _kernels[function] = _Kernel(function, targetoptions=options, pipeline_class=KernelCompiler)
    infer_global(function, types.Dispatcher(_kernels[function]))
    return function


def kernel(function: F) -> F:
    """Let compiled code call `function`."""
    return _register(function)


def inline(function: F) -> F:
    """A kernel so hot that it is always merged into its callers."""
    return _register(function, forceinline=True)


def sliced(function: F) -> F:
    """A kernel that returns part of an array. Numba allows that only if it is expanded in place."""
    vars(function).update(py_func=function, targetoptions={"inline": "always"})
    return _register(function)


class Entry(Generic[P, R]):
    """A kernel that Python calls as `entry.compiled(...)`, with the GIL released.

    Other entries' kernels call it as `entry(...)`, and reach its machine code without compiling
    it again.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        _source(function.__code__.co_filename)
        *arguments, result = map(_numba_type, inspect.get_annotations(function).values())
        self._signature = result(*arguments)
        self._symbol = f"{function.__module__}.{function.__name__}"
        infer_global(self, types.ExternalFunction(self._symbol, self._signature))

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.compiled(*args, **kwargs)

    @cached_property
    def compiled(self) -> Callable[P, R]:
        fingerprint, entries = _inspect(self.function)
        for entry in entries:
            _ = entry.compiled
        with _compiling:
            options = _OPTIONS | {"nogil": True, "no_cfunc_wrapper": False}
            dispatcher = CPUDispatcher(self.function, {}, options, EntryCompiler)
            folder = _cache_folder() / fingerprint
            if not any(folder.glob("*/*.nbi")):
                what = (self.function.__doc__ or "").partition("\n")[0].rstrip(".").lower()
                print(f"elevator-env: compiling {what}, once only ...", file=sys.stderr)
            _keep_in(folder, dispatcher)
            with _without_garbage_collection():
                call = dispatcher.compile(self._signature)
            self._result = dispatcher.overloads[self._signature.args]  # owns the machine code
            wrapper = self._result.fndesc.llvm_cfunc_wrapper_name
            add_symbol(self._symbol, self._result.library.get_pointer_to_function(wrapper))
            return cast(Callable[P, R], call)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Compiling makes millions of objects and frees few, so looking for garbage only slows it."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def rows_of(record: type) -> Any:
    """Annotates an entry's argument as a table of records."""
    return numba.from_dtype(np.dtype(record))[::1]


def _numba_type(hint: Any) -> Any:
    if hint is State:
        return native.STATE
    return hint.__metadata__[0] if hasattr(hint, "__metadata__") else _SCALARS[hint]


def _cache_folder() -> Path:
    return Path(os.environ.get("ELEVATOR_ENV_CACHE") or user_cache_dir("elevator-env"))


def _keep_in(folder: Path, dispatcher: Any) -> None:
    """Cache the compiled code in `folder`, unless it cannot be written to."""
    settings = numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES
    # Numba would fall back to __pycache__, where stale code outlives edits.
    numba.config.CACHE_DIR = str(folder)
    numba.config.CACHE_LOCATOR_CLASSES = "UserProvidedCacheLocator"
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        print(f"elevator-env: cannot write to {folder}; set ELEVATOR_ENV_CACHE", file=sys.stderr)
    finally:
        numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES = settings


def _inspect(entry: Any) -> tuple[str, set[Entry[..., Any]]]:
    """A hash of all that shapes an entry's code, and the other entries that it calls.

    Numba's own cache notices only edits to the entry's file.
    """
    sources = set(_MACHINERY)
    facts = {entry.__qualname__, str(Path(entry.__code__.co_filename))}
    facts |= {numba.__version__, sys.version, f"bounds {numba.config.BOUNDSCHECK}"}
    seen, pending, entries = {entry}, [entry], set()
    while pending:
        function = pending.pop()
        sources.add(_source(function.__code__.co_filename))
        for name in function.__code__.co_names:
            value = function.__globals__.get(name)
            if isinstance(value, FunctionType) and value in _kernels and value not in seen:
                seen.add(value)
                pending.append(value)
            elif isinstance(value, Entry):
                entries.add(value)
                facts.add(f"{name} {value._signature}")
            elif isinstance(value, EnumMeta | int | float | tuple | np.dtype):
                facts.add(f"{name} {list(value) if isinstance(value, EnumMeta) else value}")
    digest = hashlib.sha256(repr(sorted(facts)).encode() + b"".join(sorted(sources)))
    return digest.hexdigest()[:20], entries

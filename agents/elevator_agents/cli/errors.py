"""An error as one line."""

import sysconfig
import traceback
from pathlib import Path

import typer

_EXTRAS = {
    "torch": "train",
    "stable_baselines3": "train",
    "sb3_contrib": "train",
    "tensorboard": "train",
    "dask": "cluster",
    "distributed": "cluster",
}
_PACKAGES = {"elevator_agents", "elevator_engine", "elevator_env"}


def describe(error: BaseException) -> str:
    from elevator_agents.terminal import printable

    return printable(_cause(error))


def _cause(error: BaseException) -> str:
    if isinstance(error, typer.TyperException):
        return error.format_message()
    if isinstance(error, ModuleNotFoundError):
        missing = (error.name or "").partition(".")[0]
        if extra := _EXTRAS.get(missing):
            return f'this needs {missing}; in the project\'s folder, run: pip install ".[{extra}]"'
    if place := _in_users_code(error):
        return f"{place}: {type(error).__name__}: {error}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    if type(error).__module__.partition(".")[0] in _PACKAGES or isinstance(error, OSError):
        return str(error)
    return f"{type(error).__name__}: {error}"


def _in_users_code(error: BaseException) -> str | None:
    """The innermost line of the traceback that is neither a library's nor this package's."""
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = Path(frame.f_code.co_filename)
        ours = str(frame.f_globals.get("__name__")).partition(".")[0] in _PACKAGES
        if not ours and file.is_file() and not any(map(file.is_relative_to, libraries)):
            return f"{file.name}, line {line}"
    return None

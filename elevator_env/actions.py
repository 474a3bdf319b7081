"""Checks actions before a kernel sees them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class InvalidAction(ValueError):
    """The action is outside the action space. One that is only masked out does not raise."""


def checked_actions(actions: Any, shape: tuple[int, ...], choices: int) -> NDArray[np.int64]:
    try:
        values = np.asarray(actions)
    except ValueError:
        raise InvalidAction(f"an action must have the shape {shape} (got {actions!r})") from None
    if values.dtype.kind not in "iu":
        raise InvalidAction(f"an action must hold integers (got {values.dtype}: {actions!r})")
    if values.shape != shape:
        raise InvalidAction(f"an action must have the shape {shape} (got {values.shape})")
    whole = values.astype(np.int64, copy=False)
    # As unsigned numbers, negative ones are too large as well.
    if whole.view(np.uint64).max() >= choices:
        where = tuple(np.argwhere(whole.view(np.uint64) >= choices)[0].tolist())
        name = f"action{list(where)}" if where else "the action"
        raise InvalidAction(f"{name} must be from 0 to {choices - 1} (got {values[where]})")
    return whole

"""Brings features to order one."""

import math

from elevator_engine.compiler import inline


@inline
def soft(value: float) -> float:
    """Linear near 0, then like a square root, so that overload stays in range."""
    return math.sqrt(1.0 + 2.0 * value) - 1.0


@inline
def timed(seconds: float) -> float:
    return soft(seconds * 0.1)


@inline
def squashed(value: float) -> float:
    return value / (1.0 + abs(value))

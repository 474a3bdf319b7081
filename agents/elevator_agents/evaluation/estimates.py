"""Means with their confidence intervals."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Estimate(NamedTuple):
    mean: float
    margin: float | None
    """Half the width of Student's 95% interval; None for a single value."""

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> Self:
        # scipy.stats takes several times as long to import.
        from scipy.special import stdtrit

        count = len(values)
        if count < 2:
            return cls(float(values.mean()), None)
        error = values.std(ddof=1) / math.sqrt(count)
        return cls(float(values.mean()), float(stdtrit(count - 1, 0.975) * error))

    @property
    def is_clear_of_zero(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin

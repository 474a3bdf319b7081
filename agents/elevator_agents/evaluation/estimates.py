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
    def of(cls, values: NDArray[np.float64], weights: NDArray[np.float64] | None = None) -> Self:
        """With weights, the interval is that of a ratio of sums, to first order."""
        # scipy.stats takes several times as long to import.
        from scipy.special import stdtrit

        count, mean = len(values), float(np.average(values, weights=weights))
        if count < 2:
            return cls(mean, None)
        shares = 1.0 if weights is None else weights / weights.mean()
        error = (shares * (values - mean)).std(ddof=1) / math.sqrt(count)
        return cls(mean, float(stdtrit(count - 1, 0.975) * error))

    @property
    def is_clear_of_zero(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin

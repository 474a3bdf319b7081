"""Three streams of episode seeds that never meet. Each seed is a plain `env.reset(seed=...)`."""

import numpy as np

_VALIDATION = 1 << 39
_EVALUATION = 1 << 40


def training_seed(run_seed: int, stage: int = 0) -> int:
    """The first world's seed, below 2**32. A resumed run is a new `stage`, with new riders."""
    return int(np.random.SeedSequence([run_seed, stage]).generate_state(1)[0])


def validation_seeds(count: int) -> range:
    """For choosing between checkpoints."""
    return range(_VALIDATION, _VALIDATION + count)


def evaluation_seeds(count: int, first: int = 0) -> range:
    """For results. Nothing is trained, tuned or selected on them."""
    return range(_EVALUATION + first, _EVALUATION + first + count)

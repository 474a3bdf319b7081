"""Policies that need no training."""

import numpy as np

from elevator_agents.kernels.scorer import Weights
from elevator_agents.policy import LEARNED_FEATURES, Description, Policy
from elevator_env.layout import CONTEXT_NAMES

SENSIBLE = {"unclaimed": 2.0, "soonest": 4.0, "default": 3.5, "flight": -1.5}


def make_policy(linear=SENSIBLE, noise=0.15, **description):
    """A linear rule, plus a random network that makes every feature matter."""
    rng = np.random.default_rng(0)
    features, context = len(LEARNED_FEATURES), len(CONTEXT_NAMES)
    shapes = [
        (features, 16),
        (context, 16),
        (16,),
        (16, 8),
        (8,),
        (8,),
        (features,),
        (context + 1,),
    ]
    weights = Weights(*(rng.normal(0.0, noise, shape) for shape in shapes))
    weights.linear[:] += [linear.get(name, 0.0) for name in LEARNED_FEATURES]
    weights.idle[-1] += 3.5
    defaults = {"view": "decision", "control": "collective", "observe": "full"}
    return Policy(Description(**defaults | description), weights)

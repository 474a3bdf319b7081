"""Observes a group of any simulation as an environment would."""

import numpy as np
from numpy.typing import NDArray

from elevator_engine import InvalidState
from elevator_engine.simulation.core import Core
from elevator_engine.state.codes import NONE
from elevator_env.kernels.stepping import REPORT, Episode, Rules, Status, step_worlds
from elevator_env.layout import Layout


def watch(
    sim: Core, slot: int, layout: Layout
) -> tuple[NDArray[np.float32], NDArray[np.bool_], int]:
    """The group's observation and mask, and in the decision view the slot of the asked car."""
    group = sim.state.groups[slot]
    if group.stops > layout.max_stops or group.fleet.count > layout.max_cars:
        raise InvalidState(
            f"group {group.id} has {group.stops} stops and {group.fleet.count} cars, but the"
            f" observation has room for {layout.max_stops} and {layout.max_cars}"
        )
    episodes, rules = np.zeros(1, _EPISODE), np.zeros(1, _RULES)
    episodes["address"], episodes["group"] = sim.state.address, slot
    episodes["status"], rules["shape"] = Status.WATCHING.value, layout.as_shape()
    episodes["revision"] = NONE
    observations = np.empty((1, layout.size), np.float32)
    masks = np.empty((1, layout.action_width * layout.choices), np.bool_)
    actions, report = np.empty((1, 0), np.int64), np.empty((len(REPORT.split()), 1))
    step_worlds.compiled(
        episodes, rules, actions, observations, masks, report, layout.memos(1), 0, 1
    )
    return observations[0], masks[0], int(episodes["car"][0])


_EPISODE, _RULES = np.dtype(Episode), np.dtype(Rules)

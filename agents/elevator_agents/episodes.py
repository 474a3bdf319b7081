"""Runs a plain simulation to the tick on which the environments would end its episode."""

from elevator_engine import Simulation
from elevator_engine.compiler import Entry
from elevator_engine.kernels.entries import ADVANCE, engine
from elevator_engine.state.codes import NEVER
from elevator_engine.state.memory import State
from elevator_env import Scenario
from elevator_env.kernels.turns import horizon


@Entry
def _run_to_end(state: State, traffic_ticks: int, cap_ticks: int) -> int:
    """Whole episodes.

    Returns the `Pause` that interrupted it, if any.
    """
    while True:
        until = horizon(state, traffic_ticks, cap_ticks)
        if until == NEVER:
            return 0
        pause = engine(state, ADVANCE, until, 0)
        if pause:
            return pause


def episode_is_over(sim: Simulation, scenario: Scenario) -> bool:
    return horizon(sim.state, scenario.traffic_ticks, scenario.cap_ticks) == NEVER


def run_episode(sim: Simulation, scenario: Scenario, until: int = NEVER) -> Simulation:
    """Run on until the traffic is over and everyone is served, or to the scenario's cap.

    An earlier tick `until` interrupts the episode, and another call continues it.
    """
    ends = min(scenario.traffic_ticks, until), min(scenario.cap_ticks, until)
    sim.run(max(ends[0] - sim.current_tick, 0))
    while pause := _run_to_end.compiled(sim.state, *ends):
        next_tick = sim.current_tick + 1
        while pause:
            pause = sim.serve(pause, next_tick)
    return sim

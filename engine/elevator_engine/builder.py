"""Describes a building one call at a time."""

from dataclasses import replace
from typing import Self

from elevator_engine.config import (
    Control,
    ElevatorConfig,
    GroupConfig,
    LineConfig,
    SimConfig,
    StopConfig,
)
from elevator_engine.simulation import Simulation
from elevator_engine.simulation.ticking import Hook
from elevator_engine.state.codes import Phase
from elevator_engine.strategies.dispatch import DispatchStrategy
from elevator_engine.strategies.reposition import RepositionStrategy


class SimulationBuilder:
    """Collects settings; `build` checks them. The defaults are SCAN, free rules and 60 ticks/s."""

    def __init__(self, config: SimConfig | None = None) -> None:
        self.config = config or SimConfig(stops=())
        self._dispatch: dict[int | None, str | DispatchStrategy] = {None: "scan"}
        self._reposition: dict[int | None, str | RepositionStrategy] = {}
        self._control: Control | None = None
        self._before: list[tuple[Phase | str, Hook]] = []
        self._after: list[tuple[Phase | str, Hook]] = []

    @classmethod
    def demo(cls) -> Self:
        """Two stops, with ids 0 and 1, and one car."""
        return cls().stop(0, "Ground", 0.0).stop(1, "Top", 10.0).elevator(ElevatorConfig())

    def ticks_per_second(self, rate: float) -> Self:
        self.config = replace(self.config, ticks_per_second=rate)
        return self

    def stop(self, id: int, name: str, position: float) -> Self:
        stops = (*self.config.stops, StopConfig(id, name, position))
        self.config = replace(self.config, stops=stops)
        return self

    def elevator(self, elevator: ElevatorConfig) -> Self:
        self.config = replace(self.config, elevators=(*self.config.elevators, elevator))
        return self

    def line(self, line: LineConfig) -> Self:
        self.config = replace(self.config, lines=(*self.config.lines, line))
        return self

    def group(self, group: GroupConfig) -> Self:
        self.config = replace(self.config, groups=(*self.config.groups, group))
        return self

    def dispatch(self, strategy: str | DispatchStrategy, group: int | None = None) -> Self:
        """For one group, or for all that have no strategy of their own."""
        self._dispatch[group] = strategy
        return self

    def reposition(self, strategy: str | RepositionStrategy, group: int | None = None) -> Self:
        self._reposition[group] = strategy
        return self

    def control(self, rules: Control) -> Self:
        self._control = rules
        return self

    def before(self, phase: Phase | str, hook: Hook) -> Self:
        self._before.append((phase, hook))
        return self

    def after(self, phase: Phase | str, hook: Hook) -> Self:
        self._after.append((phase, hook))
        return self

    def build(self) -> Simulation:
        parking = self._reposition.get(None)
        sim = Simulation(
            self.config, self._dispatch[None], reposition=parking, control=self._control
        )
        for group, dispatcher in self._dispatch.items():
            if group is not None:
                sim.set_dispatch(group, dispatcher)
        for group, repositioner in self._reposition.items():
            if group is not None:
                sim.set_reposition(group, repositioner)
        for phase, hook in self._before:
            sim.add_before_hook(phase, hook)
        for phase, hook in self._after:
            sim.add_after_hook(phase, hook)
        return sim

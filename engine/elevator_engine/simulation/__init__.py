"""`Simulation`, assembled from one module for each of its concerns."""

from collections.abc import Callable, Iterator
from typing import Self

from elevator_engine.building import build
from elevator_engine.clock import PhaseContext, TimeAdapter
from elevator_engine.config import Control, SimConfig, validated
from elevator_engine.errors import InvalidConfig
from elevator_engine.event_bus import EventBus
from elevator_engine.events import Event
from elevator_engine.extensions import Extensions
from elevator_engine.ids import EntityId
from elevator_engine.metrics import Metrics
from elevator_engine.simulation.cars import Cars
from elevator_engine.simulation.queues import Queues
from elevator_engine.simulation.saving import Saving
from elevator_engine.simulation.spawning import Spawning
from elevator_engine.simulation.tags import Tags
from elevator_engine.simulation.topology import Topology
from elevator_engine.strategies.dispatch import DispatchStrategy
from elevator_engine.strategies.reposition import RepositionStrategy
from elevator_engine.views import ElevatorGroup


class Simulation(Tags, Saving, Topology, Spawning, Queues, Cars):
    """A building, its cars and its riders, advanced one tick at a time.

    `dispatch`, `reposition` and `control` apply to each group whose config leaves them open.
    """

    def __init__(
        self,
        config: SimConfig,
        dispatch: str | DispatchStrategy = "scan",
        *,
        reposition: str | RepositionStrategy | None = None,
        control: Control | None = None,
        log_events: bool = True,
    ) -> None:
        if not isinstance(config, SimConfig):
            raise InvalidConfig("config", f"expected a SimConfig (got {config!r})")
        config, control = config.checked(), validated(Control | None, control, "control")
        self.state, self.catalog = build(config)
        self.events, self.extensions = EventBus(self.state), Extensions()
        self.log_events = log_events
        self.hooks, self._dispatchers, self._repositioners = {}, {}, {}
        for group in config.all_groups:
            if rules := group.control or control:
                self.catalog.controls[group.id] = rules
            self.set_dispatch(group.id, group.dispatch or dispatch)
            if parking := group.reposition or reposition:
                self.set_reposition(group.id, parking)

    @property
    def current_tick(self) -> int:
        return self.state.clock.tick

    @property
    def dt(self) -> float:
        """Seconds per tick."""
        return self.state.clock.dt

    @property
    def time(self) -> TimeAdapter:
        return TimeAdapter(self.state.clock.ticks_per_second)

    def phase_context(self) -> PhaseContext:
        return PhaseContext(self.current_tick, self.dt)

    @property
    def metrics(self) -> Metrics:
        return Metrics(self.state, self.catalog)

    @property
    def elevators(self) -> list[EntityId]:
        """All cars, in order of creation."""
        return sorted(EntityId(car.id) for car in self.state.cars if car.id)

    @property
    def stops(self) -> list[EntityId]:
        """All stops, from the bottom up."""
        return [self.stop_id(slot) for slot in self.state.shaft[: self.state.counts.stops]]

    @property
    def groups(self) -> list[ElevatorGroup]:
        return [ElevatorGroup(self, group.id) for group in self.state.groups]

    def stop_lookup_iter(self) -> Iterator[tuple[int, EntityId]]:
        """Each config stop id with its entity."""
        return iter(list(self.catalog.stop_entities.items()))

    @property
    def log_events(self) -> bool:
        """Whether events are kept for draining."""
        return self.state.clock.logs_events

    @log_events.setter
    def log_events(self, on: bool) -> None:
        self.state.clock.logs_events = bool(on)

    def drain_events(self) -> list[Event]:
        """Take the events of completed ticks, and of calls made between ticks."""
        return self.events.drain()

    def drain_events_where(self, predicate: Callable[[Event], bool]) -> list[Event]:
        return self.events.drain_where(predicate)

    def pending_events(self) -> list[Event]:
        return self.events.peek()

    def restart_as(self, other: Self) -> None:
        """Take over another simulation's contents, but keep hooks and the logging of events."""
        other.hooks, other.log_events = self.hooks, self.log_events
        other.state.clock.plan |= sum(self.hooks)
        for name, kind in self.extensions.kinds.items():
            other.extensions.register(kind, name)
        vars(other)["world"] = self.world
        self.__dict__ = vars(other)

    def __repr__(self) -> str:
        counts = self.state.counts
        return (
            f"<Simulation at tick {self.current_tick}: {counts.stops} stops,"
            f" {len(self.elevators)} elevators, {counts.travelling} riders travelling>"
        )

"""The part of a simulation that no kernel needs: names, config ids and other bookkeeping."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from elevator_engine.config import Control
from elevator_engine.ids import EntityId
from elevator_engine.state.codes import ServiceMode


class ServiceChange(NamedTuple):
    tick: int
    elevator: EntityId
    mode: ServiceMode


@dataclass
class Catalog:
    """Every field is immutable, or a dict of immutable values, which makes copies cheap."""

    name: str
    stranded_ticks: int
    lobby: EntityId | None = None
    created: dict[int, int] = field(default_factory=dict)
    """How many stops, elevators and lines there have been, by `Kind`."""
    names: dict[EntityId, str] = field(default_factory=dict)
    stop_entities: dict[int, EntityId] = field(default_factory=dict)
    """By config id."""
    serves: dict[EntityId, tuple[EntityId, ...]] = field(default_factory=dict)
    """The stops of each line."""
    group_slots: dict[int, int] = field(default_factory=dict)
    group_names: dict[int, str] = field(default_factory=dict)
    controls: dict[int, Control] = field(default_factory=dict)
    """The rules that were chosen explicitly, by group id."""
    strategy_ids: dict[int, str] = field(default_factory=dict)
    reposition_ids: dict[int, str] = field(default_factory=dict)
    access: dict[EntityId, frozenset[EntityId]] = field(default_factory=dict)
    """The stops that a rider may travel to, for those who have such a list."""
    tags: dict[str, int] = field(default_factory=dict)
    """The slot of each."""
    service_changes: tuple[ServiceChange, ...] = ()
    """Still to come, soonest first."""
    waits: dict[int, int] = field(default_factory=dict)
    """How many boardings followed each length of wait."""
    deliveries: tuple[int, ...] = ()
    """The ticks of those recent enough to count as throughput."""

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update({k: v.copy() if type(v) is dict else v for k, v in vars(self).items()})
        return twin

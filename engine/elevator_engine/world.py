"""What hooks and strategies see of a simulation."""

from typing import TYPE_CHECKING, Any, TypeVar, cast, get_origin, overload

import numpy as np

from elevator_engine.building import TABLE_OF
from elevator_engine.errors import InvalidConfig
from elevator_engine.ids import EntityId, Kind
from elevator_engine.views import Elevator, Line, Rider, Stop

if TYPE_CHECKING:
    from elevator_engine.simulation import Simulation
    from elevator_engine.simulation.core import Core

T = TypeVar("T")


class World:
    """The entities, and users' own components on them. `sim` has the rest of the API."""

    def __init__(self, sim: "Core") -> None:
        self.sim = cast("Simulation", sim)

    @property
    def tick(self) -> int:
        return self.sim.state.clock.tick

    def is_alive(self, entity: EntityId) -> bool:
        return self.sim._row(entity) is not None

    def elevator(self, entity: EntityId) -> Elevator:
        return Elevator(self.sim, entity)

    def rider(self, entity: EntityId) -> Rider:
        return Rider(self.sim, entity)

    def stop(self, entity: EntityId) -> Stop:
        return Stop(self.sim, entity)

    def line(self, entity: EntityId) -> Line:
        return Line(self.sim, entity)

    @property
    def elevators(self) -> list[Elevator]:
        """In order of creation, like `riders` and `lines`."""
        return [Elevator(self.sim, entity) for entity in self._living(Kind.ELEVATOR)]

    @property
    def riders(self) -> list[Rider]:
        """Those who have finished are among them until they are despawned."""
        return [Rider(self.sim, entity) for entity in self._living(Kind.RIDER)]

    @property
    def lines(self) -> list[Line]:
        return [Line(self.sim, entity) for entity in self._living(Kind.LINE)]

    @property
    def stops(self) -> list[Stop]:
        """From the bottom up."""
        return [Stop(self.sim, entity) for entity in self.sim.stops]

    def _living(self, kind: Kind) -> list[EntityId]:
        ids = self.sim.state.array(TABLE_OF[kind])["id"]
        return [EntityId(entity) for entity in np.sort(ids[ids != 0]).tolist()]

    def register_ext(self, kind: Any, name: str) -> None:
        """Declare a type of component, and the name under which snapshots hold it as JSON."""
        self.sim.extensions.register(kind, name)

    def insert_ext(self, entity: EntityId, value: object, name: str | None = None) -> None:
        """Attach a component, in place of any under the same name.

        The name may be left out if its type has only one. A new name or type is registered.
        """
        extensions = self.sim.extensions
        self.sim._require_living(entity)
        if name is None and not extensions.names_of(type(value)):
            name = type(value).__name__
        if name is not None and name not in extensions.kinds:
            extensions.register(type(value), name)
        elif name is not None and not _fits(value, extensions.kinds[name]):
            raise InvalidConfig(name, f"expected {extensions.kinds[name]} (got {value!r:.60})")
        extensions.table(type(value) if name is None else name)[entity] = value

    @overload
    def ext(self, entity: EntityId, key: type[T]) -> T | None: ...
    @overload
    def ext(self, entity: EntityId, key: str) -> Any: ...
    def ext(self, entity: EntityId, key: Any) -> Any:
        """The entity's component of this type or name, or None. Changes to it are kept."""
        table = self.sim.extensions.table(key)
        return table.get(entity) if self.is_alive(entity) else None

    def remove_ext(self, entity: EntityId, key: Any) -> Any:
        """Detach a component, and return it."""
        table = self.sim.extensions.table(key)
        return table.pop(entity, None) if self.is_alive(entity) else None

    @overload
    def query_ext(self, key: type[T], kind: Kind | None = None) -> dict[EntityId, T]: ...
    @overload
    def query_ext(self, key: str, kind: Kind | None = None) -> dict[EntityId, Any]: ...
    def query_ext(self, key: Any, kind: Kind | None = None) -> dict[EntityId, Any]:
        """Every entity that has such a component, or those of one kind, in order of id."""
        table = self.sim.extensions.table(key)
        return {e: table[e] for e in sorted(table) if kind is None or e.kind == kind}


def _fits(value: object, kind: Any) -> bool:
    """Whether the value is of the right class. What it holds is checked when it is saved."""
    cls = get_origin(kind) or kind
    if cls is float:
        return isinstance(value, int | float)
    return isinstance(value, cls) if cls is kind or cls in (dict, list, set, tuple) else True

"""What the views of all four kinds of entity share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from elevator_engine.building import TABLE_OF
from elevator_engine.config import validated
from elevator_engine.ids import EntityId, Kind
from elevator_engine.state.codes import NONE

if TYPE_CHECKING:
    from elevator_engine.simulation import Simulation

T = TypeVar("T")
R = TypeVar("R")


class View(Generic[R]):
    """Reads its entity afresh each time, and raises once the entity is gone."""

    __slots__ = ("_id", "_sim")
    kind: ClassVar[Kind]

    def __init__(self, sim: "Simulation", entity: EntityId) -> None:
        sim.slot(entity, self.kind)
        self._sim = sim
        self._id = entity

    @property
    def id(self) -> EntityId:
        return self._id

    @property
    def is_disabled(self) -> bool:
        self._sim.slot(self._id, self.kind)
        return self._sim.is_disabled(self._id)

    @property
    def _row(self) -> R:
        sim = self._sim
        row: R = getattr(sim.state, TABLE_OF[self.kind])[sim.slot(self._id, self.kind)]
        return row

    def _write(self, field: str, value: Any) -> None:
        """Store a value of the right type and range, with all that follows from it."""
        raise NotImplementedError

    def _stop(self, slot: int) -> EntityId | None:
        return None if slot == NONE else self._sim.stop_id(slot)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and (other._sim, other._id) == (self._sim, self._id)

    def __hash__(self) -> int:
        return hash(self._id)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._id!r})"


class NamedView(View[R]):
    __slots__ = ()

    @property
    def name(self) -> str:
        self._sim.slot(self._id, self.kind)
        return self._sim.catalog.names[self._id]


class Reading(Generic[T]):
    """A field of the entity's row, passed through `read`."""

    def __init__(self, read: Callable[[Any], T], field: str = "") -> None:
        self._read = read
        self._field = field

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name
        self._field = self._field or name

    @overload
    def __get__(self, view: None, _: type) -> Self: ...
    @overload
    def __get__(self, view: View[Any], _: type) -> T: ...
    def __get__(self, view: View[Any] | None, _: type) -> T | Self:
        return self if view is None else self._read(getattr(view._row, self._field))


class Setting(Reading[T]):
    """A field that may be given any value of the annotated type `allowed`."""

    def __init__(self, read: Callable[[Any], T], allowed: Any, field: str = "") -> None:
        super().__init__(read, field)
        self._allowed = allowed

    def __set__(self, view: View[Any], value: T) -> None:
        view._write(self._field, validated(self._allowed, value, self._name))


def unless_none(value: int) -> int | None:
    return None if value == NONE else value

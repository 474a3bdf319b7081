"""The description of a building. Lengths are in metres, weights in kilograms, times in ticks."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from elevator_engine.errors import InvalidConfig
from elevator_engine.ids import EntityId
from elevator_engine.state.codes import AT_STOP, Named, ServiceMode

T = TypeVar("T")
N = TypeVar("N", bound=Named)

MAX_STOPS = 20_000
MAX_CARS = 2_000
MAX_LINES = 2_000
MAX_GROUPS = 256
MAX_CARS_TIMES_STOPS = 5_000_000
MAX_GROUPS_TIMES_STOPS = 500_000
MAX_QUEUED = 10_000
"""Stops in one car's destination queue."""
MAX_LEGS = 1_000
"""In one route."""
MAX_TICKS = 2**31 - 1
"""The longest door time, transfer time or patience."""
MAX_MAGNITUDE = 1e12
"""The largest position, speed or weight. Their squares and sums stay far from overflow."""


def _plain_number(value: object) -> object:
    if isinstance(value, EntityId):
        raise ValueError(f"expected a plain number, not the entity id {value!r}")
    if isinstance(value, bool | str):
        raise ValueError(f"expected a number, not a {type(value).__name__}")
    return value


_PLAIN = BeforeValidator(_plain_number)
Id = Annotated[int, Field(ge=-(2**31), lt=2**31), _PLAIN]
Finite = Annotated[float, Field(allow_inf_nan=False, ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE), _PLAIN]
Positive = Annotated[float, Field(allow_inf_nan=False, ge=1e-6, le=MAX_MAGNITUDE), _PLAIN]
NonNegative = Annotated[float, Field(allow_inf_nan=False, ge=0, le=MAX_MAGNITUDE), _PLAIN]
Fraction = Annotated[float, Field(allow_inf_nan=False, ge=0, le=1), _PLAIN]
Ticks = Annotated[int, Field(ge=0, le=MAX_TICKS), _PLAIN]
PositiveTicks = Annotated[int, Field(ge=1, le=MAX_TICKS), _PLAIN]
Tick = Annotated[int, Field(ge=0, le=2**53), _PLAIN]

Control = Literal["free", "collective"]
Observe = Literal["full", "buttons"]


class Settings:
    """Base of the frozen dataclasses whose fields `validated` checks."""

    __pydantic_config__ = ConfigDict(revalidate_instances="always", extra="forbid")


@dataclass(frozen=True)
class StopConfig(Settings):
    id: Id
    name: str
    position: Finite


@dataclass(frozen=True)
class EnergyProfile(Settings):
    """A standing car uses `idle_cost_per_tick`; a moving one `move_cost_per_tick` plus
    `weight_factor` times its load, of which it recovers `regen_factor` going down."""

    idle_cost_per_tick: NonNegative
    move_cost_per_tick: NonNegative
    weight_factor: NonNegative
    regen_factor: Fraction


@dataclass(frozen=True, kw_only=True)
class ElevatorParams(Settings):
    """How a car behaves, wherever it starts."""

    name: str = ""
    max_speed: Positive = 2.0
    acceleration: Positive = 1.5
    deceleration: Positive = 2.0
    weight_capacity: Positive = 800.0
    door_open_ticks: PositiveTicks = 10
    door_transition_ticks: PositiveTicks = 5
    transfer_ticks: PositiveTicks = 1
    """Time for one rider to get in or out. Above 1, the doors wait for transfers to end."""
    turn_ticks: Ticks = 0
    """Pause before setting off against the direction of the last trip."""
    service_mode: Annotated[ServiceMode | str, AfterValidator(ServiceMode)] = ServiceMode.NORMAL
    inspection_speed_factor: Annotated[Fraction, Field(ge=1e-6)] = 0.25
    energy_profile: EnergyProfile | None = None


@dataclass(frozen=True, kw_only=True)
class ElevatorConfig(ElevatorParams):
    id: Id | None = None
    starting_stop: Id | None = None
    """By default the first stop of its line."""
    restricted_stops: Sequence[Id] | frozenset[Id] = ()


@dataclass(frozen=True)
class LineConfig(Settings):
    """A bank of shafts that serve the same stops."""

    id: Id
    serves: Sequence[Id]
    elevators: Sequence[ElevatorConfig] = ()
    name: str = ""


@dataclass(frozen=True)
class LineParams(Settings):
    """A line to add while the simulation runs."""

    name: str
    group: Id


@dataclass(frozen=True, kw_only=True)
class Preferences(Settings):
    """What a rider will put up with."""

    skip_full_elevator: bool = False
    """Let a car go whose load is more than `max_crowding_factor` of its capacity."""
    max_crowding_factor: Fraction = 0.8
    abandon_after_ticks: Ticks | None = None
    abandon_on_full: bool = False
    """Give up on letting a car go."""


@dataclass(frozen=True)
class GroupConfig(Settings):
    """Lines under one controller. What is left at None comes from the simulation's arguments."""

    id: Id
    lines: Sequence[Id]
    name: str = ""
    dispatch: str | None = None
    reposition: str | None = None
    control: Control | None = None
    ack_latency_ticks: Ticks = 0


@dataclass(frozen=True, kw_only=True)
class SimConfig(Settings):
    """A building. Give `elevators` for one line through every stop, or else `lines`.

    Without `groups`, all lines form group 0.
    """

    stops: Annotated[Sequence[StopConfig], Field(max_length=MAX_STOPS)]
    elevators: Sequence[ElevatorConfig] = ()
    lines: Sequence[LineConfig] = ()
    groups: Annotated[Sequence[GroupConfig], Field(max_length=MAX_GROUPS)] = ()
    ticks_per_second: Annotated[Positive, Field(le=1e6)] = 60.0
    name: str = ""
    lobby: Id | None = None
    """The main entrance; by default the first stop."""
    stranded_seconds: Annotated[NonNegative, Field(le=1e9)] = 300.0
    """How long a rider whom no car can take waits for one to return before giving up."""

    @property
    def all_lines(self) -> Sequence[LineConfig]:
        """The lines, with the implicit one spelled out."""
        return self.lines or [LineConfig(0, [stop.id for stop in self.stops], self.elevators)]

    @property
    def all_groups(self) -> Sequence[GroupConfig]:
        """The groups, with the implicit one spelled out."""
        return self.groups or [GroupConfig(0, [line.id for line in self.all_lines])]

    def checked(self) -> "SimConfig":
        """A copy with every value checked and converted to its plain type."""
        config = validated(SimConfig, self)
        _check_stops(config)
        _check_lines(config)
        _check_groups(config)
        return config


_adapter = cache(TypeAdapter[Any])


def validated(kind: Any, value: T, name: str = "") -> T:
    """`value` as the annotated type `kind`, or an `InvalidConfig` that names the bad field."""
    try:
        result: T = _adapter(kind).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        # Pydantic also lists the branches of a union, which are not identifiers.
        steps = [f"[{s}]" if isinstance(s, int) else f".{s}" for s in problem["loc"]]
        path = name + "".join(s for s in steps if s[0] == "[" or s[1:].isidentifier())
        reason = problem["msg"].removeprefix("Value error, ")
        got = repr(problem["input"])[:80]
        raise InvalidConfig(path.lstrip(".") or "config", f"{reason} (got {got})") from None
    return result


def member(kind: type[N], value: object, name: str) -> N:
    """The member of an enumeration that `value` is or names."""
    try:
        return kind(value)  # type: ignore[arg-type]
    except ValueError as error:
        raise InvalidConfig(name, str(error)) from None


def require_apart(field: str, positions: Iterable[float]) -> None:
    """Stops of one line need positions of their own, or a trip between them has no direction."""
    for low, high in pairwise(sorted(positions)):
        if high - low <= 2 * AT_STOP:
            raise InvalidConfig(field, f"two stops of one line share the position {low:g}")


def require_size(stops: int, cars: int, lines: int, groups: int) -> None:
    """The state has a row for every car and stop, and for every group and stop."""
    for field, count, limit in [
        ("stops", stops, MAX_STOPS),
        ("elevators", cars, MAX_CARS),
        ("lines", lines, MAX_LINES),
        ("groups", groups, MAX_GROUPS),
        ("elevators × stops", cars * stops, MAX_CARS_TIMES_STOPS),
        ("groups × stops", groups * stops, MAX_GROUPS_TIMES_STOPS),
    ]:
        if count > limit:
            raise InvalidConfig(field, f"at most {limit:,} (got {count:,})")


def _require_unique(field: str, what: str, values: Iterable[Hashable]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise InvalidConfig(field, f"duplicate {what} {value}")


def _check_stops(config: SimConfig) -> None:
    if not config.stops:
        raise InvalidConfig("stops", "a building needs at least one stop")
    ids = [stop.id for stop in config.stops]
    _require_unique("stops", "stop id", ids)
    if config.lobby is not None and config.lobby not in ids:
        raise InvalidConfig("lobby", f"no stop has the id {config.lobby}")


def _check_lines(config: SimConfig) -> None:
    if config.lines and config.elevators:
        raise InvalidConfig("elevators", "a building with lines lists its elevators in them")
    cars = [car for line in config.all_lines for car in line.elevators]
    if not cars:
        raise InvalidConfig("elevators", "a building needs at least one elevator")
    require_size(len(config.stops), len(cars), len(config.lines), len(config.groups))
    _require_unique("elevators", "elevator id", (car.id for car in cars if car.id is not None))
    _require_unique("lines", "line id", (line.id for line in config.lines))
    positions = {stop.id: stop.position for stop in config.stops}
    for number, line in enumerate(config.all_lines):
        prefix = f"lines[{number}]." if config.lines else ""
        served = set(line.serves)
        if not served:
            raise InvalidConfig(f"{prefix}serves", "a line needs at least one stop")
        if unknown := served - positions.keys():
            raise InvalidConfig(f"{prefix}serves", f"no stop has the id {min(unknown)}")
        _require_unique(f"{prefix}serves", "stop id", line.serves)
        require_apart(f"{prefix}serves" if prefix else "stops", map(positions.__getitem__, served))
        for index, car in enumerate(line.elevators):
            field = f"{prefix}elevators[{index}]"
            if car.starting_stop is not None and car.starting_stop not in served:
                reason = f"its line has no stop with the id {car.starting_stop}"
                raise InvalidConfig(f"{field}.starting_stop", reason)
            if unknown := {stop for stop in car.restricted_stops if stop not in positions}:
                reason = f"no stop has the id {min(unknown)}"
                raise InvalidConfig(f"{field}.restricted_stops", reason)


def _check_groups(config: SimConfig) -> None:
    _require_unique("groups", "group id", (group.id for group in config.groups))
    grouped = [line for group in config.all_groups for line in group.lines]
    _require_unique("groups", "line", grouped)
    lines = {line.id for line in config.all_lines}
    if unknown := set(grouped) - lines:
        raise InvalidConfig("groups", f"no line has the id {min(unknown)}")
    if left_out := lines - set(grouped):
        raise InvalidConfig("groups", f"line {min(left_out)} belongs to no group")

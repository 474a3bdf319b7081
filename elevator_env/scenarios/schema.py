"""The tables and keys of a scenario file, in metres, seconds and kilograms."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from elevator_engine.config import MAX_CARS, MAX_GROUPS, Control, Id, NonNegative, Positive
from elevator_engine.state.codes import Dispatcher, Parking
from elevator_env.scenarios.errors import ScenarioError, unknown
from elevator_env.scenarios.scenario import Duration, Seconds
from elevator_env.scenarios.traffic import PATTERNS

T = TypeVar("T")

VERSION = 1
MAX_FLOORS = 500
MAX_PERIODS = 10_000

STRATEGIES = [str(code) for code in Dispatcher if "CALLER" not in code.name]
PARKING = [str(code) for code in Parking if code not in (Parking.NOBODY, Parking.CALLER)]


def _one_of(kind: str, choices: list[str]) -> AfterValidator:
    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.casefold()))

    def choose(name: str) -> str:
        for choice in choices:
            if plain(choice) == plain(name):
                return choice
        raise unknown(kind, name, choices)

    return AfterValidator(choose)


def _bounds(values: list[float]) -> list[float]:
    if not 1 <= len(values) <= 2 or values[0] > values[-1]:
        raise ScenarioError("expected one number, or [lowest, highest]")
    return values


def _readable(version: int) -> int:
    if version != VERSION:
        raise ScenarioError(f"this release reads version {VERSION} of the format")
    return version


_LISTED = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
OneOrMore = Annotated[list[T], Field(min_length=1), _LISTED]
Bounds = Annotated[list[T], _LISTED, AfterValidator(_bounds)]
FloorName = Annotated[str, BeforeValidator(lambda name: str(name) if type(name) is int else name)]
"""A floor's label or number. Where several floors may stand, also a range such as "2..15"."""
Strategy = Annotated[str, _one_of("strategy", STRATEGIES)]
Reposition = Annotated[str, _one_of("reposition strategy", PARKING)]
Pause = Annotated[NonNegative, Field(le=3600)]


class Table(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            raise ScenarioError("expected a table of keys and values")
        for key in values:
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return values

    def given(self, *keys: str) -> list[str]:
        """Which of these keys have a value."""
        return [key for key in keys if getattr(self, key) is not None]

    def at_most_one(self, *keys: str) -> None:
        if len(given := self.given(*keys)) > 1:
            raise ScenarioError(f"give only one of {' and '.join(given)}")


class Floor(Table):
    label: FloorName | None = None
    height: Positive | None = None
    """Up to the next floor."""
    population: NonNegative | None = None


class Building(Table):
    floors: Annotated[Id, Field(ge=1, le=MAX_FLOORS)] | None = None
    """From the ground floor up."""
    labels: Annotated[list[FloorName], Field(max_length=MAX_FLOORS)] | None = None
    """Of every floor, from the lowest up."""
    basements: Annotated[Id, Field(ge=0, le=MAX_FLOORS)] | None = None
    ground_floor: Literal[0, 1] = 0
    """Its number. Basements count down from −1 either way."""
    floor_height: Positive = 4.0
    population: NonNegative | None = None
    """Of each floor but the lobby."""
    lobby: FloorName | None = None
    floor: dict[str, Floor] = {}


class Cars(Table):
    count: Annotated[Id, Field(ge=1, le=MAX_CARS)] = 1
    speed: Positive = 2.5
    acceleration: Positive = 1.0
    deceleration: Positive | None = None
    capacity: Positive = 1000.0
    door_time: Pause = 2.0
    """To open, and again to close."""
    door_hold: Pause = 3.0
    transfer_time: Pause = 1.0
    turn_time: Pause = 0.0
    start: FloorName | None = None
    skips: OneOrMore[FloorName] = []


class Bank(Table):
    name: str
    cars: OneOrMore[Cars]
    serves: OneOrMore[FloorName] | None = None
    dispatch: Strategy | None = None
    reposition: Reposition | None = None


class Shares(Table):
    incoming: NonNegative = 0.0
    outgoing: NonNegative = 0.0
    interfloor: NonNegative = 0.0
    uniform: NonNegative = 0.0


class Flow(Table):
    """Which trips are made, and how many."""

    pattern: Annotated[str, _one_of("pattern", list(PATTERNS))] | None = None
    mix: Shares | None = None
    matrix: list[list[NonNegative]] | None = None
    per_hour: OneOrMore[NonNegative] | None = None
    percent: OneOrMore[NonNegative] | None = None
    """Of the population, in five minutes."""
    entrances: dict[str, NonNegative] | None = None
    group_size: Annotated[Positive, Field(ge=1, le=1000)] | None = None

    @model_validator(mode="after")
    def _one_way_to_say_it(self) -> Self:
        self.at_most_one("pattern", "mix", "matrix")
        self.at_most_one("per_hour", "percent")
        return self


class ScheduledFlow(Flow):
    seconds: Duration
    start: Seconds | None = None


class TransferTimes(Table):
    mean: Annotated[Positive, Field(le=3600)]
    order: Annotated[Id, Field(ge=1, le=1000)] = 20
    shortest: Pause = 0.0
    longest: Pause = 3600.0

    @model_validator(mode="after")
    def _mean_within_bounds(self) -> Self:
        if not self.shortest <= self.mean <= self.longest:
            raise ScenarioError("mean must lie between shortest and longest")
        return self


class Traffic(Flow):
    schedule: Annotated[list[ScheduledFlow], Field(min_length=1, max_length=MAX_PERIODS)] | None = (
        None
    )
    passengers: str | None = None
    window: str | float | None = None
    dates: Literal["day-first", "month-first"] | None = None
    weight: Bounds[Positive] | None = None
    patience: Bounds[Duration] | None = None
    transfer_times: TransferTimes | None = None

    @model_validator(mode="after")
    def _listed_or_drawn(self) -> Self:
        if self.passengers is None:
            if stray := self.given("window", "dates"):
                raise ScenarioError(f"{stray[0]} goes with passengers")
        else:
            for key in (*Flow.model_fields, "schedule", "transfer_times"):
                self.at_most_one("passengers", key)
        return self


class Episode(Table):
    seconds: Duration | None = None
    overtime_seconds: Seconds = 1800.0
    ticks_per_second: Annotated[Positive, Field(ge=0.1, le=1000)] = 10.0
    control: Control = "collective"
    agent: str | None = None
    """The name of the bank that the agent drives."""


class CarOutage(Table):
    car: Annotated[Id, Field(ge=0)]
    start: Seconds
    end: Seconds | None = None


class ScenarioFile(Table):
    version: Annotated[Id, AfterValidator(_readable)] = VERSION
    name: str | None = None
    building: Building
    cars: OneOrMore[Cars] | None = None
    banks: Annotated[list[Bank], Field(min_length=1, max_length=MAX_GROUPS)] | None = None
    traffic: Traffic | None = None
    episode: Episode = Field(default_factory=Episode)
    outages: list[CarOutage] = []

    @model_validator(mode="after")
    def _has_cars(self) -> Self:
        self.at_most_one("cars", "banks")
        if not self.given("cars", "banks"):
            raise ScenarioError("a building needs [cars] or [[banks]]")
        return self

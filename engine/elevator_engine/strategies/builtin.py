"""The built-in dispatch strategies, and their names."""

import difflib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, TypeVar

from pydantic import Field

from elevator_engine.config import Id, NonNegative, Positive, Tick, validated
from elevator_engine.errors import InvalidConfig, InvalidState
from elevator_engine.kernels.entries import Job, engine
from elevator_engine.kernels.strategies.builtin import stop_parking_for_calls
from elevator_engine.kernels.strategies.sweep import run_to_the_end
from elevator_engine.state.codes import Dispatcher
from elevator_engine.state.records import Group
from elevator_engine.strategies.dispatch import (
    Assignments,
    DispatchContext,
    DispatchStrategy,
    RankContext,
)
from elevator_engine.strategies.lookahead import choose_by_rollouts

T = TypeVar("T")


class BuiltinDispatch(DispatchStrategy):
    """Runs inside the tick. A subclass that overrides `rank` or `assign` runs as Python."""

    __slots__ = ("_installed",)
    code: ClassVar[Dispatcher]
    tuning: ClassVar[Mapping[str, str]] = {}
    """Which of its fields sets which field of the group's `Tuning`."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.tuning:
            # The tick has its own copy of the weights, and would not notice.
            if self.is_compiled and hasattr(self, "_installed"):
                raise InvalidState(
                    f"{self.name} is in use; give set_dispatch() one with a new {name}"
                )
            validated(NonNegative, value, name)
        super().__setattr__(name, value)

    @property
    def is_compiled(self) -> bool:
        return (type(self).rank, type(self).assign) == (
            BuiltinDispatch.rank,
            BuiltinDispatch.assign,
        )

    @property
    def name(self) -> str:
        return str(self.code) if self.is_compiled else super().name

    def rank(self, ctx: RankContext) -> float | None:
        if self.code in (Dispatcher.CONVENTIONAL, Dispatcher.ROUTE_ETD):
            raise NotImplementedError(
                f"{self.code} plans whole routes; extend assign(), not rank()"
            )
        memo, state = ctx.question.memo, ctx.question.sim.state
        if id(self) not in memo:
            self._run(ctx.question, Job.RANK)
            memo[id(self)] = [pair.cost for pair in state.pairs[: state.counts.pairs]]
        cost: float = memo[id(self)][ctx.index]
        return cost if cost < math.inf else None

    def assign(self, ctx: DispatchContext) -> Assignments:
        if type(self).rank is not BuiltinDispatch.rank:
            ctx.match(self.rank)
            finish = run_to_the_end if self.code == Dispatcher.SCAN else stop_parking_for_calls
            finish(ctx.sim.state, ctx.sim.state.groups[ctx.slot])
        else:
            self._run(ctx, Job.CHOOSE)
        return ctx.take_choices()

    def install(self, group: Group) -> None:
        self._installed = True
        self._tune(group)
        group.dispatcher = self.code if self.is_compiled else Dispatcher.CALLER
        group.destination_calls = self.code == Dispatcher.DESTINATION

    def _tune(self, group: Group) -> None:
        for field, weight in self.tuning.items():
            setattr(group.tuning, weight, getattr(self, field))

    def _run(self, ctx: DispatchContext, job: Job) -> None:
        self._tune(ctx.sim.state.groups[ctx.slot])
        engine.compiled(ctx.sim.state, job, ctx.slot, self.code)


@dataclass(unsafe_hash=True)
class ScanDispatch(BuiltinDispatch):
    """Each car sweeps to the end of its line before it turns."""

    code = Dispatcher.SCAN


@dataclass(unsafe_hash=True)
class LookDispatch(BuiltinDispatch):
    """Each car sweeps as far as its last call before it turns."""

    code = Dispatcher.LOOK


@dataclass(unsafe_hash=True)
class NearestCarDispatch(BuiltinDispatch):
    """The nearest car takes each call."""

    code = Dispatcher.NEAREST_CAR


@dataclass(unsafe_hash=True)
class EtdDispatch(BuiltinDispatch):
    """Travel time, plus the delay to those aboard and the stops on the way, less time waited."""

    delay_weight: float = 1.0
    door_weight: float = 0.5
    age_weight: float = 0.05

    code = Dispatcher.ETD
    tuning: ClassVar = {"delay_weight": "delay", "door_weight": "doors", "age_weight": "age"}


@dataclass(unsafe_hash=True)
class RsrDispatch(BuiltinDispatch):
    """Travel time, with penalties and bonuses in seconds."""

    wrong_direction_penalty: float = 15.0
    car_call_bonus: float = 5.0
    load_penalty: float = 3.0
    age_weight: float = 0.02

    code = Dispatcher.RSR
    tuning: ClassVar = {
        "wrong_direction_penalty": "wrong_direction",
        "car_call_bonus": "car_call",
        "load_penalty": "load",
        "age_weight": "age",
    }


@dataclass(unsafe_hash=True)
class DestinationDispatch(BuiltinDispatch):
    """Riders are bound to a car as they arrive, and board only that one."""

    code = Dispatcher.DESTINATION


@dataclass(unsafe_hash=True)
class ConventionalDispatch(BuiltinDispatch):
    """Collective group control from buttons: each call goes to the car that would answer first.

    The penalties are in seconds. A stop that the car would not make anyway costs `stop_penalty`,
    and `rider_penalty` for each rider aboard.
    """

    stop_penalty: float = 8.0
    rider_penalty: float = 4.0
    call_penalty: float = 6.0
    """For each call that the car already has."""
    reassignment_penalty: float = 2.0
    review_seconds: float = 1.0
    """An allocation is reviewed once it is this old, times the number of calls."""

    code = Dispatcher.CONVENTIONAL
    control = "collective"
    observe = "buttons"
    tuning: ClassVar = {
        "stop_penalty": "car_call",
        "rider_penalty": "delay",
        "call_penalty": "calls",
        "reassignment_penalty": "reassignment",
        "review_seconds": "review",
    }


@dataclass(unsafe_hash=True)
class RouteEtdDispatch(BuiltinDispatch):
    """Each call goes to the car whose simulated route it lengthens least, summed over riders.

    It sees how many are waiting and where they are going.
    """

    busy_weight: float = 0.5
    """The cost of a second of a car's time, for each rider a minute that the car can expect."""
    urgency: float = 0.02
    """How much dearer a second of waiting grows with each second already waited."""
    reassignment_penalty: float = 1.0
    review_seconds: float = 0.1
    """An allocation is reviewed once it is this old, times the number of calls."""

    code = Dispatcher.ROUTE_ETD
    control = "collective"
    tuning: ClassVar = {
        "busy_weight": "busy",
        "urgency": "urgency",
        "reassignment_penalty": "reassignment",
        "review_seconds": "review",
    }


@dataclass(unsafe_hash=True)
class LookaheadDispatch(BuiltinDispatch):
    """Tries alternatives to `route_etd`'s choices on futures like the last five minutes.

    It never sees the riders who will really come. An hour takes seconds, not milliseconds.
    """

    futures: int = 96
    """The most on which one alternative is tried."""
    horizon_seconds: float = 20.0
    """How far each is simulated. The cars' routes are forecast from there."""
    seed: int = 0

    code = Dispatcher.ROUTE_ETD
    control = "collective"

    def __post_init__(self) -> None:
        validated(Annotated[Id, Field(ge=1, le=10_000)], self.futures, "futures")
        validated(Annotated[Positive, Field(le=600)], self.horizon_seconds, "horizon_seconds")
        validated(Tick, self.seed, "seed")

    @property
    def name(self) -> str:
        return "lookahead" if type(self) is LookaheadDispatch else super().name

    def assign(self, ctx: DispatchContext) -> Assignments:
        state = ctx.sim.state
        self._tune(state.groups[ctx.slot])
        choose_by_rollouts(state, ctx.slot, self.futures, self.horizon_seconds, self.seed)
        return ctx.take_choices()

    def _tune(self, group: Group) -> None:
        RouteEtdDispatch()._tune(group)


DISPATCH_STRATEGIES: dict[str, Callable[[], DispatchStrategy]] = {
    "scan": ScanDispatch,
    "look": LookDispatch,
    "nearest_car": NearestCarDispatch,
    "etd": EtdDispatch,
    "rsr": RsrDispatch,
    "destination": DestinationDispatch,
    "conventional": ConventionalDispatch,
    "route_etd": RouteEtdDispatch,
    "lookahead": LookaheadDispatch,
}


def look_up(field: str, value: object, base: type[T], known: Mapping[str, Callable[[], T]]) -> T:
    """`value` if it is a strategy, or the built-in that it names."""
    if isinstance(value, base):
        return value
    if not isinstance(value, str):
        raise InvalidConfig(field, f"expected a name or a {base.__name__} object (got {value!r})")
    name = value.lower().replace("-", "_")
    if name in known:
        return known[name]()
    hints = [f"did you mean {close!r}? " for close in difflib.get_close_matches(name, known, 1)]
    choices = ", ".join(known)
    raise InvalidConfig(field, f"unknown strategy {value!r}; {''.join(hints)}choose from {choices}")


def dispatch_strategy(strategy: str | DispatchStrategy) -> DispatchStrategy:
    return look_up("dispatch", strategy, DispatchStrategy, DISPATCH_STRATEGIES)

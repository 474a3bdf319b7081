"""The interface between a group and whatever chooses its assignments."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

from elevator_engine.config import Control, Observe
from elevator_engine.errors import InvalidConfig, InvalidState
from elevator_engine.ids import EntityId
from elevator_engine.kernels.basics import cars_of, stops_of
from elevator_engine.kernels.entries import ADVANCE, Job, engine
from elevator_engine.kernels.rules import is_legal
from elevator_engine.manifest import DispatchManifest
from elevator_engine.state.codes import NONE, Dispatcher
from elevator_engine.state.records import Group
from elevator_engine.strategies.saving import Strategy

if TYPE_CHECKING:
    from elevator_engine.simulation.core import Core
    from elevator_engine.world import World

Assignments = Mapping[EntityId, EntityId | None]


class DispatchContext:
    """One question to a strategy: where should the group's asked cars go?"""

    def __init__(self, sim: "Core", slot: int) -> None:
        self.sim = sim
        self.slot = slot
        """The group's row in `sim.state.groups`."""
        self.manifest = DispatchManifest(sim, slot)
        self.memo: dict[object, Any] = {}
        """For work shared between the `rank` calls of this question."""

    @property
    def world(self) -> "World":
        return self.sim.world

    @property
    def group(self) -> int:
        return self.sim.state.groups[self.slot].id

    @property
    def cars(self) -> list[EntityId]:
        """The cars that are asked."""
        state = self.sim.state
        return [EntityId(car.id) for car in cars_of(state, state.groups[self.slot]) if car.asked]

    def legal_stops(self, car: EntityId) -> list[EntityId]:
        """The stops that the control rules let this car be given, from the bottom up."""
        state = self.sim.state
        row = state.cars[self.sim.car_slot(car)]
        stops = stops_of(state, state.groups[self.slot])
        return [self.sim.stop_id(stop) for stop in stops if is_legal(state, row, stop)]

    def solve(self, rank: Callable[["RankContext"], float | None]) -> Assignments:
        """Rank every useful pair of car and stop, and find the optimal assignment."""
        self.match(rank)
        return self.take_choices()

    def match(self, rank: Callable[["RankContext"], float | None]) -> None:
        """Like `solve`, but leave the answers on the cars."""
        sim, state = self.sim, self.sim.state
        engine.compiled(state, Job.LIST_PAIRS, self.slot, 0)
        memory, edits, world = state.memory, sim.edits, sim.world
        pairs = state.pairs[: state.counts.pairs]
        cars, stops, costs = state.cars, state.stops, []
        for index, pair in enumerate(pairs):
            car, stop = cars[pair.car], stops[pair.stop]
            ids = EntityId(car.id), EntityId(stop.id)
            cost = rank(
                RankContext(*ids, car.position, stop.position, self.manifest, world, self, index)
            )
            costs.append(cost if type(cost) is float and cost > -math.inf else _as_cost(cost, ids))
        if sim.edits != edits or state.memory is not memory:
            raise InvalidState("rank() must not change the simulation")
        for pair, cost in zip(pairs, costs, strict=True):
            pair.cost = cost
        engine.compiled(state, Job.MATCH, self.slot, 0)

    def take_choices(self) -> Assignments:
        """Collect the answers that a kernel has left on the cars."""
        state, choices = self.sim.state, {}
        for car in cars_of(state, state.groups[self.slot]):
            if car.choice != NONE:
                choices[EntityId(car.id)] = self.sim.stop_id(car.choice)
                car.choice = NONE
        return choices

    def submit(self, assignments: Assignments) -> None:
        """Answer the open question. A stop that the rules forbid counts as no assignment."""
        sim = self.sim
        if not isinstance(assignments, Mapping):
            raise InvalidConfig("assignments", f"expected cars to stops (got {assignments!r})")
        slots = [
            (sim.car_slot(car), NONE if stop is None else sim.stop_slot(stop))
            for car, stop in assignments.items()
        ]
        cars = sim.state.cars
        for car, _ in slots:
            if cars[car].group != self.slot:
                raise InvalidState(f"{EntityId(cars[car].id)!r} is not in group {self.group}")
        for car, stop in slots:
            cars[car].choice = stop
        sim.state.clock.answered = True


def _as_cost(cost: object, ids: tuple[EntityId, EntityId]) -> float:
    if cost is None:
        return math.inf
    if isinstance(cost, Real) and float(cost) > -math.inf:
        return float(cost)
    raise InvalidConfig("rank", f"returned {cost!r} for {ids}; expected a number or None")


@dataclass(slots=True)
class RankContext:
    """One pair of car and stop, to be given a cost."""

    car: EntityId
    stop: EntityId
    car_position: float
    stop_position: float
    manifest: DispatchManifest
    world: "World"
    question: DispatchContext
    index: int
    """Of this pair among the question's."""

    @property
    def group(self) -> int:
        return self.question.group


class DispatchStrategy(Strategy):
    """Chooses where a group's cars go. Override `rank`, or `assign` for the whole group."""

    control: Control | None = None
    """The rules that it needs, which its group adopts."""
    observe: Observe = "full"
    """With "buttons", it is asked only when a button changes, and cannot count on weights."""
    poll_seconds: float | None = None
    """If set, `assign` is called this often, for all cars, and not when cars are asked."""

    def rank(self, ctx: RankContext) -> float | None:
        """The cost of sending `ctx.car` to `ctx.stop`, or None to rule the pair out."""
        raise NotImplementedError(f"{type(self).__name__} must override rank() or assign()")

    def assign(self, ctx: DispatchContext) -> Assignments:
        """A stop for each car that should get one. Others go on to their next drop-off."""
        return ctx.solve(self.rank)

    def install(self, group: Group) -> None:
        """Tell the tick how to reach this strategy."""
        ranks = type(self).assign is DispatchStrategy.assign
        group.dispatcher = Dispatcher.RANKING_CALLER if ranks else Dispatcher.CALLER

    def resume(self, sim: "Core", slot: int, until: int) -> int:
        """Answer a group's open question and advance to the next `Pause`.

        A compiled strategy overrides this to answer all its questions in one call.
        """
        ctx = DispatchContext(sim, slot)
        ctx.submit(self.assign(ctx))
        return engine.compiled(sim.state, ADVANCE, until, 0)

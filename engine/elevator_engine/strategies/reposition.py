"""Strategies for where idle cars wait."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from elevator_engine.config import Ticks, validated
from elevator_engine.errors import InvalidConfig
from elevator_engine.ids import EntityId
from elevator_engine.kernels.basics import cars_of, stops_of
from elevator_engine.kernels.strategies.parking import choose_parking, may_park
from elevator_engine.state.codes import NONE, Parking
from elevator_engine.strategies.builtin import look_up
from elevator_engine.strategies.dispatch import Assignments, DispatchContext
from elevator_engine.strategies.saving import Strategy

if TYPE_CHECKING:
    from elevator_engine.simulation.core import Core


class RepositionContext(DispatchContext):
    """One question to a reposition strategy: where should the group's idle cars wait?"""

    @property
    def cars(self) -> list[EntityId]:
        """The idle cars that may be moved."""
        state = self.sim.state
        fleet = cars_of(state, state.groups[self.slot])
        return [EntityId(car.id) for car in fleet if may_park(state, car)]

    @property
    def stops(self) -> list[EntityId]:
        return self.manifest.stops


class RepositionStrategy(Strategy):
    """Is consulted when a car falls idle, and every second while one is."""

    def reposition(self, ctx: RepositionContext) -> Assignments:
        """A stop for each idle car that should move."""
        raise NotImplementedError(f"{type(self).__name__} must override reposition()")

    def install(self, sim: "Core", slot: int) -> None:
        """Tell the tick how to reach this strategy."""
        sim.state.groups[slot].parking = Parking.CALLER


class BuiltinReposition(RepositionStrategy):
    """Runs inside the tick. A subclass that overrides `reposition` runs as Python."""

    code: ClassVar[Parking]

    @property
    def is_compiled(self) -> bool:
        return type(self).reposition is BuiltinReposition.reposition

    @property
    def name(self) -> str:
        return str(self.code) if self.is_compiled else super().name

    def reposition(self, ctx: RepositionContext) -> Assignments:
        group = ctx.sim.state.groups[ctx.slot]
        group.home = self._home(ctx.sim, ctx.slot)
        choose_parking(ctx.sim.state, group, self.code)
        return ctx.take_choices()

    def install(self, sim: "Core", slot: int) -> None:
        group = sim.state.groups[slot]
        group.home = self._home(sim, slot)
        group.parking = self.code if self.is_compiled else Parking.CALLER

    def _home(self, sim: "Core", slot: int) -> int:
        return NONE


@dataclass(unsafe_hash=True)
class SpreadEvenly(BuiltinReposition):
    """Each car takes the stop farthest from the others."""

    code = Parking.SPREAD_EVENLY


@dataclass(unsafe_hash=True)
class ReturnToLobby(BuiltinReposition):
    """Cars wait at the lobby, or at the group's stop with this index from the bottom."""

    home_stop_index: int | None = None

    code = Parking.RETURN_TO_LOBBY

    def _home(self, sim: "Core", slot: int) -> int:
        if self.home_stop_index is None:
            return NONE
        stops = stops_of(sim.state, sim.state.groups[slot])
        if validated(Ticks, self.home_stop_index, "home_stop_index") >= len(stops):
            raise InvalidConfig("home_stop_index", f"the group has only {len(stops)} stops")
        return stops[self.home_stop_index]


@dataclass(unsafe_hash=True)
class DemandWeighted(BuiltinReposition):
    """Cars cover the stops where most riders have ever arrived."""

    code = Parking.DEMAND_WEIGHTED


@dataclass(unsafe_hash=True)
class NearestIdle(BuiltinReposition):
    """Cars wait wherever they are."""

    code = Parking.NEAREST_IDLE


@dataclass(unsafe_hash=True)
class PredictiveParking(BuiltinReposition):
    """Cars cover the stops where most riders have arrived in the last five minutes."""

    code = Parking.PREDICTIVE


@dataclass(unsafe_hash=True)
class AdaptiveParking(BuiltinReposition):
    """The lobby in an up-peak, nothing when traffic is light, and otherwise predictive."""

    code = Parking.ADAPTIVE


REPOSITION_STRATEGIES: dict[str, Callable[[], RepositionStrategy]] = {
    "spread_evenly": SpreadEvenly,
    "return_to_lobby": ReturnToLobby,
    "demand_weighted": DemandWeighted,
    "nearest_idle": NearestIdle,
    "predictive": PredictiveParking,
    "adaptive": AdaptiveParking,
}


def reposition_strategy(strategy: str | RepositionStrategy) -> RepositionStrategy:
    return look_up("reposition", strategy, RepositionStrategy, REPOSITION_STRATEGIES)

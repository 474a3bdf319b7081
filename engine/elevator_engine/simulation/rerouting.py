"""Keeps riders on routes that exist, or tells them that there is none."""

from functools import cached_property

from elevator_engine.kernels.basics import emit, hall_at
from elevator_engine.kernels.calls import set_deadline
from elevator_engine.planner import Path
from elevator_engine.simulation.core import Core
from elevator_engine.state.codes import NONE, EventKind, RouteInvalidReason
from elevator_engine.state.records import Leg


class Rerouting(Core):
    @cached_property
    def _leg_slots(self) -> dict[tuple[int, ...], int]:
        rows = self.state.array("legs")[: self.state.counts.legs].tolist()
        return {row: slot for slot, row in enumerate(rows)}

    def _first_leg(self, path: Path) -> Leg:
        """The path's first leg, linked to the rest in the table of legs. May move the state."""
        rest = NONE
        for hop in reversed(path[1:]):
            row = (*hop, rest)
            if row not in self._leg_slots:
                slot = self._leg_slots[row] = self.state.counts.legs
                self.state.reserve(legs=max(slot + 1, 64))
                self.state.array("legs")[slot] = row
                self.state.counts.legs += 1
            rest = self._leg_slots[row]
        return Leg(*path[0], rest)

    def _resolve_doubt(self) -> None:
        """Look at the rider, if any, who has just begun a leg that may be impossible."""
        state = self.state
        slot, state.clock.in_doubt = state.clock.in_doubt, NONE
        if slot == NONE:
            return
        rider = state.riders[slot]
        rider.stranded = True
        rider.deadline = min(rider.deadline, state.clock.tick + self.catalog.stranded_ticks)
        set_deadline(
            state, hall_at(state, rider.group, rider.stop, rider.direction), rider.deadline
        )
        reason = RouteInvalidReason.NO_ALTERNATIVE
        emit(state, EventKind.ROUTE_INVALIDATED, rider.id, state.stops[rider.leg_to].id, reason)

"""Snapshots, clones and pickles."""

import copy
from typing import Any, Self

from elevator_engine.errors import MidTickSnapshot
from elevator_engine.event_bus import EventBus
from elevator_engine.extensions import Extensions
from elevator_engine.simulation.ticking import Ticking
from elevator_engine.snapshots import WorldSnapshot, strategies
from elevator_engine.snapshots.contents import Contents, canonical
from elevator_engine.snapshots.strategies import Supplied
from elevator_engine.state.codes import Parking
from elevator_engine.state.records import Group
from elevator_engine.strategies.builtin import dispatch_strategy
from elevator_engine.strategies.dispatch import DispatchStrategy
from elevator_engine.strategies.reposition import BuiltinReposition, RepositionStrategy

_NOT_COPIED = ("world", "_serving", "_leg_slots", "_link_slots")
"""What belongs to one object alone, and is made again when it is needed."""


class Saving(Ticking):
    def clone(self) -> Self:
        """An independent copy that continues identically. It shares this one's hook functions."""
        twin = object.__new__(type(self))
        vars(twin).update(self.__getstate__())
        twin.state, twin.catalog = self.state.copy(), self.catalog.copy()
        twin.events, twin.hooks = self.events.copy(twin.state), self.hooks.copy()
        twin.past_journeys = copy.copy(self.past_journeys)
        memo = {id(self): twin, id(self.state): twin.state, id(self.catalog): twin.catalog}
        twin.extensions = self.extensions.copy(memo)
        twin._dispatchers = {g: copy.deepcopy(s, memo) for g, s in self._dispatchers.items()}
        twin._repositioners = {g: copy.deepcopy(s, memo) for g, s in self._repositioners.items()}
        return twin

    __copy__ = clone

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _NOT_COPIED}

    def snapshot(self) -> WorldSnapshot:
        """Freeze the simulation between ticks, or where an environment has paused it."""
        if self._serving or self.state.clock.substepped == self.state.clock.tick:
            raise MidTickSnapshot("cannot take a snapshot in a hook, a strategy or a sub-step")
        catalog = self.catalog
        saved = strategies.save("dispatch", self._dispatchers, catalog.strategy_ids)
        saved += strategies.save("reposition", self._repositioners, catalog.reposition_ids)
        state, catalog = canonical(self.state, catalog, self.events.spilled_rows())
        return WorldSnapshot(Contents(state, catalog, saved, self.extensions.saved()))

    def load_extensions(self) -> None:
        """Read a snapshot's components, for each name that has been registered since restoring.

        Those of other names are kept, and pass on to later snapshots.
        """
        self.extensions.load(list(self.extensions.kinds))

    @classmethod
    def _restored(cls, contents: Contents, supplied: Supplied) -> Self:
        sim = object.__new__(cls)
        sim.state, sim.catalog = contents.state.copy(), contents.catalog.copy()
        sim.events = EventBus(sim.state)
        sim.extensions = Extensions(unread={n: dict(t) for n, t in contents.extensions.items()})
        sim.hooks, sim._dispatchers, sim._repositioners = {}, {}, {}
        sim.make_room(riders=1)
        others = {key: value for key, value in supplied.items() if not isinstance(key, str)}
        roles = {
            group: "reposition" if isinstance(other, RepositionStrategy) else "dispatch"
            for group, other in others.items()
        }
        for saved in contents.strategies:
            if groups := [group for group in saved.groups if roles.get(group) != saved.role]:
                strategy = strategies.revive(saved, supplied)
                resume = sim._resume_dispatch if saved.role == "dispatch" else sim._resume_parking
                for group in groups:
                    resume(group, strategy)
        for group, other in others.items():
            if isinstance(other, RepositionStrategy):
                sim._resume_parking(group, other)
                other.install(sim, sim.group_slot(group))
                sim.catalog.reposition_ids.pop(group, None)
            else:
                sim._resume_dispatch(group, dispatch_strategy(other))  # type: ignore[arg-type]
                sim.catalog.strategy_ids.pop(group, None)
        return sim

    def _resume_dispatch(self, group: int, strategy: DispatchStrategy) -> None:
        """Installing a strategy has its cars asked again, so one that fits the group skips it."""
        row = self.state.groups[self.group_slot(group)]
        wanted = Group.from_buffer_copy(row)  # type: ignore[attr-defined]
        wanted.advised = False
        strategy.install(wanted)
        wanted.poll_ticks = self._check_fit(strategy, self.catalog.controls.get(group))
        wanted.collective = (strategy.control or self.control(group)) == "collective"
        wanted.buttons_only = strategy.observe == "buttons"
        row.tuning = wanted.tuning
        if bytes(wanted) == bytes(row):  # type: ignore[call-overload]
            self._dispatchers[group] = strategy
        else:
            self.set_dispatch(group, strategy)

    def _resume_parking(self, group: int, strategy: RepositionStrategy) -> None:
        row = self.state.groups[self.group_slot(group)]
        if isinstance(strategy, BuiltinReposition) and strategy.is_compiled:
            fits = row.parking == strategy.code
        else:
            fits = row.parking == Parking.CALLER
        if fits:
            self._repositioners[group] = strategy
        else:
            self.set_reposition(group, strategy)

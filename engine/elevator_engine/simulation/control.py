"""Who controls each group, and under which rules."""

from collections.abc import Iterator, Mapping

from elevator_engine.config import Control, Observe, Positive, Ticks, validated
from elevator_engine.errors import InvalidConfig
from elevator_engine.kernels.basics import cars_of, note_change, riders_in, stops_of, ticks_in
from elevator_engine.kernels.calls import read_car_buttons
from elevator_engine.kernels.riders import bind
from elevator_engine.kernels.tick import DISPATCH
from elevator_engine.manifest import DispatchManifest
from elevator_engine.simulation.core import Core, plain_id
from elevator_engine.state.codes import NEVER, NONE, Parking
from elevator_engine.strategies.builtin import dispatch_strategy
from elevator_engine.strategies.dispatch import DispatchStrategy
from elevator_engine.strategies.reposition import RepositionStrategy, reposition_strategy


class Dispatchers(Mapping[int, DispatchStrategy]):
    """Each group's strategy, by group id. Assigning one is `set_dispatch`."""

    def __init__(self, sim: "Controllers") -> None:
        self._sim = sim

    def __getitem__(self, group: int) -> DispatchStrategy:
        return self._sim._dispatchers[plain_id(group, "group")]

    def __setitem__(self, group: int, strategy: str | DispatchStrategy) -> None:
        self._sim.set_dispatch(group, strategy)

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(self._sim._dispatchers))

    def __len__(self) -> int:
        return len(self._sim._dispatchers)

    def __repr__(self) -> str:
        return repr(dict(self))


class Controllers(Core):
    _dispatchers: dict[int, DispatchStrategy]
    _repositioners: dict[int, RepositionStrategy]

    @property
    def dispatchers(self) -> Dispatchers:
        return Dispatchers(self)

    def strategy_id(self, group: int) -> str | None:
        strategy = self._dispatchers.get(plain_id(group, "group"))
        return None if strategy is None else self.catalog.strategy_ids.get(group, strategy.name)

    def set_dispatch(
        self, group: int, strategy: str | DispatchStrategy, id: str | None = None
    ) -> None:
        """Replace a group's strategy. `id` is what `strategy_id` reports, if not its name."""
        slot, strategy = self.group_slot(group), dispatch_strategy(strategy)
        name = validated(str | None, id, "id")
        self._install(slot, strategy, self.catalog.controls.get(group))
        _remember(self.catalog.strategy_ids, int(group), name)

    def control(self, group: int) -> Control:
        return "collective" if self.state.groups[self.group_slot(group)].collective else "free"

    def set_control(self, group: int, control: Control) -> None:
        slot, control = self.group_slot(group), validated(Control, control, "control")
        self._install(slot, self._dispatchers[group], control)
        self.catalog.controls[int(group)] = control

    def _install(self, slot: int, strategy: DispatchStrategy, control: Control | None) -> None:
        poll_ticks = self._check_fit(strategy, control)
        self.begin_edit()
        state = self.state
        group, tick = state.groups[slot], state.clock.tick
        self._dispatchers[group.id] = strategy
        bound_riders, group.destination_calls = group.destination_calls, False
        group.advised = False
        strategy.install(group)
        group.collective = (strategy.control or control) == "collective"
        group.buttons_only = strategy.observe == "buttons"
        group.poll_ticks = poll_ticks
        group.poll_at = -(-tick // poll_ticks) * poll_ticks if poll_ticks else NEVER
        if state.clock.asking == slot and self._asks_dispatch:
            state.clock.asking = NONE
        for car in cars_of(state, group):
            read_car_buttons(state, car)
        if bound_riders and not group.destination_calls:
            for stop in stops_of(state, group):
                for hall in state.halls[slot][stop]:
                    for rider in riders_in(state, hall.riders):
                        bind(state, rider, NONE)
        note_change(group)

    def _check_fit(self, strategy: DispatchStrategy, control: Control | None) -> int:
        """Raise unless the strategy can run here; returns how many ticks apart it is polled."""
        validated(Observe, strategy.observe, "observe")
        needed = validated(Control | None, strategy.control, "control")
        if needed and control and needed != control:
            reason = f"{strategy.name} needs {needed} rules, but the group has {control} rules"
            raise InvalidConfig("control", reason)
        if strategy.poll_seconds is None:
            return 0
        ticks = ticks_in(self.state, validated(Positive, strategy.poll_seconds, "poll_seconds"))
        return validated(Ticks, ticks, "poll_seconds")

    def reposition_id(self, group: int) -> str | None:
        strategy = self._repositioners.get(plain_id(group, "group"))
        return None if strategy is None else self.catalog.reposition_ids.get(group, strategy.name)

    def set_reposition(
        self, group: int, strategy: str | RepositionStrategy, id: str | None = None
    ) -> None:
        slot, strategy = self.group_slot(group), reposition_strategy(strategy)
        name = validated(str | None, id, "id")
        strategy.install(self, slot)
        self._repositioners[int(group)] = strategy
        _remember(self.catalog.reposition_ids, int(group), name)
        self._parking_changed(slot)

    def remove_reposition(self, group: int) -> None:
        slot = self.group_slot(group)
        self.state.groups[slot].parking = Parking.NOBODY
        self._repositioners.pop(group, None)
        self.catalog.reposition_ids.pop(group, None)
        self._parking_changed(slot)

    def _parking_changed(self, slot: int) -> None:
        clock = self.state.clock
        self.state.groups[slot].park_at = 0
        clock.any_parking = bool(self._repositioners)
        if clock.asking != NONE and not self._asks_dispatch:
            clock.asking, clock.cursor = NONE, 0

    def manifest(self, group: int | None = None) -> DispatchManifest:
        """The demand in a group; by default the first."""
        return DispatchManifest(self, 0 if group is None else self.group_slot(group))

    @property
    def _asks_dispatch(self) -> bool:
        """Whether an open question comes from the dispatch phase, not the reposition phase."""
        return bool(self.state.clock.todo & DISPATCH)


def _remember(names: dict[int, str], group: int, name: str | None) -> None:
    if name is None:
        names.pop(group, None)
    else:
        names[group] = name

"""Running the tick, and serving its pauses."""

from collections.abc import Callable
from typing import NamedTuple

from elevator_engine.config import MAX_GROUPS, Tick, member, validated
from elevator_engine.errors import InvalidConfig, InvalidState
from elevator_engine.kernels.basics import ticks_in
from elevator_engine.kernels.entries import ADVANCE, engine
from elevator_engine.kernels.tick import BY_HAND, END, PHASES, SPAWN
from elevator_engine.simulation.control import Controllers
from elevator_engine.simulation.service import Service
from elevator_engine.state.codes import NONE, Pause, Phase
from elevator_engine.strategies.reposition import RepositionContext
from elevator_engine.world import World

Hook = Callable[[World], object]

_CHUNK_TICKS = 1 << 20
"""Compiled code does not notice Ctrl-C, so long runs return to Python this often."""
_DAY_SECONDS = 86_400.0
_DISPATCH, _REPOSITION, _HOOK = Pause.DISPATCH.value, Pause.REPOSITION.value, Pause.HOOK.value


class _Registered(NamedTuple):
    order: int
    hook: Hook


class Ticking(Controllers, Service):
    hooks: dict[int, tuple[_Registered, ...]]
    """By the bit of their stage."""
    _serving = False

    def step(self) -> None:
        """Run one tick, or finish the one that is paused."""
        state = self.state
        until = state.clock.tick + 1
        if pause := engine.compiled(state, ADVANCE, until, 0):
            self._finish(pause, until)

    def run(self, ticks: int) -> None:
        """The same as calling `step` this many times, in compiled code."""
        state = self.state
        end = state.clock.tick + validated(Tick, ticks, "ticks")
        while state.clock.tick < end:
            until = min(end, state.clock.tick + _CHUNK_TICKS)
            self._finish(engine.compiled(state, ADVANCE, until, 0), until)

    @property
    def is_quiet(self) -> bool:
        """Nobody is travelling, and nobody is scheduled to."""
        counts = self.state.counts
        return counts.travelling == 0 and counts.traffic == counts.traffic_spawned

    def run_until_quiet(self, max_ticks: int | None = None) -> bool:
        """Run until every rider has arrived or given up; returns False if time ran out first.

        By default time runs out a day after the last scheduled rider appears.
        """
        state, now = self.state, self.state.clock.tick
        last = state.traffic[state.counts.traffic - 1].tick if state.counts.traffic else now
        end = max(last, now) + ticks_in(state, _DAY_SECONDS)
        if max_ticks is not None:
            end = now + validated(Tick, max_ticks, "max_ticks")
        if state.counts.traffic > state.counts.traffic_spawned:
            self.run(max(min(last, end) - now, 0))
        while not self.is_quiet or state.counts.in_transit.count:
            if state.clock.tick >= end:
                return False
            self.step()
        return True

    def _finish(self, pause: int, until: int) -> None:
        while pause:
            pause = self.serve(pause, until)

    def serve(self, pause: int, until: int) -> int:
        """Supply what the tick has paused for, and advance towards `until` to the next pause."""
        if self._serving:
            raise InvalidState("a hook or a strategy cannot run the simulation that called it")
        self._serving = True
        try:
            clock = self.state.clock
            if pause == _HOOK:
                self._call_hooks(clock.hook)
            elif pause == _DISPATCH:
                strategy = self._dispatchers[self.state.groups[clock.asking].id]
                return strategy.resume(self, clock.asking, until)
            elif pause == _REPOSITION:
                ctx = RepositionContext(self, clock.asking)
                ctx.submit(self._repositioners[ctx.group].reposition(ctx))
            else:
                self.upkeep()
        finally:
            self._serving = False
        return engine.compiled(self.state, ADVANCE, until, 0)

    def upkeep(self) -> None:
        """Do what `Pause.UPKEEP` asks for."""
        self.make_room(riders=1)
        self._resolve_doubt()
        self._make_service_changes()

    def _call_hooks(self, stage: int) -> None:
        world = self.world
        for _, hook in self.hooks.get(stage, ()):
            hook(world)
        # A stage is left in the tick's `todo` until its hooks have run without raising.
        clock = self.state.clock
        clock.todo = clock.todo & ~stage

    def add_before_hook(self, phase: Phase | str, hook: Hook) -> None:
        """Call `hook(world)` before the phase on every tick, after hooks added earlier."""
        self._add_hook(_stage(phase) >> 1, 0, hook)

    def add_after_hook(self, phase: Phase | str, hook: Hook) -> None:
        self._add_hook(_stage(phase) << 1, 0, hook)

    def add_before_group_hook(self, phase: Phase | str, group: int, hook: Hook) -> None:
        """Groups' hooks run closer to the phase than global ones, in the order of the groups."""
        self._add_hook(_stage(phase) >> 1, 1 + self.group_slot(group), hook)

    def add_after_group_hook(self, phase: Phase | str, group: int, hook: Hook) -> None:
        self._add_hook(_stage(phase) << 1, self.group_slot(group) - MAX_GROUPS, hook)

    def _add_hook(self, stage: int, order: int, hook: Hook) -> None:
        if not callable(hook):
            raise InvalidConfig("hook", f"expected a function of the world (got {hook!r})")
        hooks = [*self.hooks.get(stage, ()), _Registered(order, hook)]
        self.hooks[stage] = tuple(sorted(hooks, key=lambda entry: entry.order))
        clock = self.state.clock
        clock.plan |= stage
        if clock.todo & END and stage > clock.todo & -clock.todo:
            clock.todo |= stage

    def run_advance_transient(self) -> None:
        """Spawn the riders who are due, then run phase 1 with its hooks."""
        self._run_phase(Phase.ADVANCE_TRANSIENT, SPAWN)

    def run_dispatch(self) -> None:
        self._run_phase(Phase.DISPATCH)

    def run_reposition(self) -> None:
        self._run_phase(Phase.REPOSITION)

    def run_advance_queue(self) -> None:
        self._run_phase(Phase.ADVANCE_QUEUE)

    def run_movement(self) -> None:
        self._run_phase(Phase.MOVEMENT)

    def run_doors(self) -> None:
        self._run_phase(Phase.DOORS)

    def run_loading(self) -> None:
        self._run_phase(Phase.LOADING)

    def run_metrics(self) -> None:
        self._run_phase(Phase.METRICS)

    def advance_tick(self) -> None:
        """End the tick, and make its events available."""
        self._run_stages(END)

    def _run_phase(self, phase: Phase, first: int = 0) -> None:
        stage = PHASES[phase]
        self._run_stages(first | (stage >> 1 | stage | stage << 1) & self.state.clock.plan)

    def _run_stages(self, stages: int) -> None:
        if self._serving:
            raise InvalidState("a hook or a strategy cannot run the simulation that called it")
        state, now = self.state, self.state.clock.tick
        if not state.clock.todo and state.clock.substepped != now:
            state.counts.events_ready = state.counts.events
        self._drop_question()
        state.clock.todo, state.clock.substepped = stages | BY_HAND, now
        try:
            self._finish(engine.compiled(state, ADVANCE, now + 1, 0), now + 1)
        finally:
            self._drop_question()

    def _drop_question(self) -> None:
        """Forget where the tick had paused. A group that was being asked will be asked again."""
        clock = self.state.clock
        if clock.asking != NONE:
            group = self.state.groups[clock.asking]
            group.ask_at = group.park_at = 0
        clock.todo, clock.cursor, clock.asking = 0, 0, NONE


def _stage(phase: Phase | str) -> int:
    return PHASES[member(Phase, phase, "phase")]

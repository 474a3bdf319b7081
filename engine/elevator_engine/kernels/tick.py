"""The tick: eight phases in order, resumable wherever it needs something from outside.

`clock.todo` holds a bit for each stage still to run: the spawning of scheduled riders, then for
each phase its before-hooks, itself and its after-hooks, and last the end of the tick.
"""

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.phases.dispatch import dispatch
from elevator_engine.kernels.phases.doors import doors
from elevator_engine.kernels.phases.loading import loading
from elevator_engine.kernels.phases.metrics import metrics
from elevator_engine.kernels.phases.movement import movement
from elevator_engine.kernels.phases.queue import advance_queue
from elevator_engine.kernels.phases.reposition import reposition
from elevator_engine.kernels.phases.spawning import spawn_arrivals
from elevator_engine.kernels.phases.transient import advance_transient
from elevator_engine.kernels.room import needs_upkeep
from elevator_engine.state.codes import Pause, Phase
from elevator_engine.state.memory import State

SPAWN = 1
PHASES = tuple(4 << 3 * phase for phase in Phase)
TRANSIENT, DISPATCH, REPOSITION, QUEUE, MOVEMENT, DOORS, LOADING, METRICS = PHASES
END = METRICS << 2
WHOLE_TICK = SPAWN | sum(PHASES) | END
HOOKS = 2 * END - 1 - WHOLE_TICK
"""The bits on either side of each phase's."""
BY_HAND = END << 1
"""Keeps the `todo` of a phase run on its own from becoming 0, which would begin a whole tick."""


@kernel
def advance(state: State, until: int) -> int:
    """Run until the clock reads `until`, or the tick needs something; the `Pause` says which.

    With `clock.todo` set to stages short of the tick's end, run only those.
    """
    clock = state.clock
    while clock.tick < until:
        if needs_upkeep(state):
            return Pause.UPKEEP.value
        todo = clock.todo if clock.todo else clock.plan
        hook = todo & HOOKS & -(todo & HOOKS)
        stage, pause = _run_stages(state, todo & (hook - 1))
        if pause != Pause.DONE:
            clock.todo = todo & -stage
            return pause
        if hook:
            clock.todo, clock.hook = todo & -hook, hook
            return Pause.HOOK.value
        clock.todo = 0
        if not todo & END:
            break
        clock.tick += 1
        state.counts.events_ready = state.counts.events
    return Pause.DONE.value


@inline
def _run_stages(state: State, stages: int) -> tuple[int, int]:
    """Returns the stage that has to pause, and why."""
    clock = state.clock
    if stages & SPAWN and clock.tick >= clock.next_arrival and not spawn_arrivals(state):
        return SPAWN, Pause.UPKEEP.value
    if stages & TRANSIENT and not advance_transient(state):
        return TRANSIENT, Pause.UPKEEP.value
    if stages & DISPATCH and not dispatch(state):
        return DISPATCH, Pause.DISPATCH.value
    if stages & REPOSITION and clock.any_parking and not reposition(state):
        return REPOSITION, Pause.REPOSITION.value
    if stages & QUEUE and clock.any_queued:
        advance_queue(state)
    if stages & MOVEMENT:
        movement(state)
    if stages & DOORS:
        doors(state)
    if stages & LOADING:
        loading(state)
    if stages & METRICS:
        metrics(state)
    return 0, Pause.DONE.value

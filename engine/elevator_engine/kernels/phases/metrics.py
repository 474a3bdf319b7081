"""Phase 8: the tick's doings become visible in the metrics."""

from elevator_engine.compiler import inline
from elevator_engine.state.memory import State


@inline
def metrics(state: State) -> None:
    tally, counts = state.tally, state.counts
    tally.waiting_ticks += counts.waiting
    tally.travelling_ticks += counts.travelling
    tally.age_ticks += counts.waiting * state.clock.tick - counts.waiting_since
    state.metrics[0] = tally

"""Any sequence of public calls keeps the invariants, and everyone servable is served in the end.

HYPOTHESIS_PROFILE=long runs fresh examples for twenty minutes.
"""

import os
import pickle
import sys
import time
from itertools import permutations

import hypothesis
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from elevator_engine import (
    DoorOpened,
    MidTickSnapshot,
    Phase,
    RiderPhase,
    Route,
    SimError,
    WorldSnapshot,
)
from elevator_engine.kernels.entries import ADVANCE, engine
from elevator_engine.kernels.tick import WHOLE_TICK
from elevator_engine.state.codes import Pause
from tests.engine import invariants
from tests.engine.random_edits import CUSTOM, EDITS, TRAFFIC, Erratic, Picker
from tests.sites import of_type

LONG_SECONDS = 20 * 60
SEEDS = st.integers(0, 2**32)
NAMES = st.sampled_from(list(EDITS))
SOME_EDITS = st.lists(st.tuples(NAMES, SEEDS), min_size=1, max_size=3)
SUB_STEPS = [f"run_{phase}" for phase in Phase] + ["advance_tick"]


class Interrupted(Exception):
    pass


def attempt(sim, name, seed, seen):
    """Make an edit. If it is refused, it must have changed nothing."""
    before = invariants.everything(sim)
    try:
        EDITS[name](sim, Picker(seed, sim, seen))
    except SimError:
        assert name == "ask_everything" or invariants.everything(sim) == before


class Errands:
    """A hook that makes the edits that it has been handed, once."""

    def __init__(self):
        self.edits, self.interrupts = [], False

    def __call__(self, world):
        if self.edits:
            while self.edits:
                attempt(world.sim, *self.edits.pop())
            invariants.check_all(world.sim)
        if self.interrupts:
            self.interrupts = False
            raise Interrupted


class Machine(RuleBasedStateMachine):
    sim = None
    examples = 0

    @initialize(seed=SEEDS)
    def build(self, seed):
        self.sim, self.hooks = Picker(seed).building(), {}
        self.seen = self.sim.stops + self.sim.elevators + self.sim.all_lines()
        self.add_traffic(seed, 3)
        self.sim.run(seed % 40)

    @rule(seed=SEEDS, count=st.integers(1, 8))
    def add_traffic(self, seed, count):
        for number in range(count):
            attempt(self.sim, list(TRAFFIC)[(seed + number) % 5], seed + number, self.seen)

    @rule(edits=SOME_EDITS, ticks=st.integers(0, 30))
    def edit(self, edits, ticks):
        for name, seed in edits:
            self.seen = sorted({*self.seen, *self.sim.elevators, *self.sim.stops})
            self.seen += [rider.id for rider in self.sim.world.riders[-2:]]
            attempt(self.sim, name, seed, self.seen)
        invariants.check_all(self.sim)
        self.run(ticks)

    @rule(ticks=st.integers(0, 120))
    def run(self, ticks):
        self.sim.step()
        invariants.step_watching(self.sim, ticks)

    @rule(phase=st.sampled_from(RiderPhase), edits=SOME_EDITS)
    def edit_when_someone_is(self, phase, edits):
        for _ in range(100):
            riders = self.sim.state.array("riders")
            if ((riders["phase"] == phase) & (riders["id"] != 0)).any():
                break
            self.sim.step()
        self.edit(edits, 0)

    @rule(phase=st.sampled_from(Phase), after=st.booleans(), edits=SOME_EDITS, fail=st.booleans())
    def edit_from_a_hook(self, phase, after, edits, fail):
        if (phase, after) not in self.hooks:
            self.hooks[phase, after] = Errands()
            add = self.sim.add_after_hook if after else self.sim.add_before_hook
            add(phase, self.hooks[phase, after])
        hook = self.hooks[phase, after]
        hook.edits, hook.interrupts = [(*edit, self.seen) for edit in edits], fail
        try:
            self.sim.run(2)
        except Interrupted:
            assert fail
        assert not hook.edits

    @rule(edits=SOME_EDITS)
    def edit_at_a_question(self, edits):
        sim, until = self.sim, self.sim.current_tick + 60
        pause = engine.compiled(sim.state, ADVANCE, until, 0)
        while pause in (Pause.HOOK, Pause.UPKEEP):
            pause = sim.serve(pause, until)
        for name, seed in edits:
            attempt(sim, name, seed, self.seen)

    @rule(steps=st.lists(st.sampled_from(SUB_STEPS) | st.tuples(NAMES, SEEDS), max_size=12))
    def sub_step(self, steps):
        for step in steps:
            if isinstance(step, str):
                getattr(self.sim, step)()
            else:
                attempt(self.sim, *step, self.seen)
        self.sim.advance_tick()

    @rule(
        way=st.sampled_from(["clone", "pickle", "snapshot"]),
        edits=SOME_EDITS,
        ticks=st.integers(1, 150),
    )
    def continue_in_a_copy(self, way, edits, ticks):
        sim = self.sim
        if way == "snapshot":
            try:
                twin = WorldSnapshot.from_bytes(sim.snapshot().to_bytes()).restore(CUSTOM)
            except MidTickSnapshot:
                return
            twin.limits, self.hooks = sim.limits, {}
        elif way == "pickle":
            twin, self.hooks = pickle.loads(pickle.dumps(sim)), {}
        else:
            twin = sim.clone()
        for name, seed in edits:
            attempt(sim, name, seed, self.seen)
            attempt(twin, name, seed, self.seen)
        sim.run(ticks)
        for _ in range(ticks):
            twin.step()
        assert twin.drain_events() == sim.drain_events()
        assert twin.metrics == sim.metrics
        self.sim = twin

    @invariant()
    def holds(self):
        invariants.check_all(self.sim)

    def teardown(self):
        if self.sim is not None and sys.exception() is None:
            settle(self.sim)
            Machine.examples += 1


def settle(sim):
    """Left alone, every journey ends, all who can be served are, and the doors fall still."""
    sim.step()
    sim.state.clock.plan, sim.log_events = WHOLE_TICK, False
    for group, strategy in sim.dispatchers.items():
        if isinstance(strategy, Erratic):
            sim.set_dispatch(group, "look")
    for rider in sim.world.riders:
        if sim.is_disabled(rider.id):
            sim.enable(rider.id)
    limit = sim.time.seconds_to_ticks(20_000)
    assert sim.run_until_quiet(limit)
    sim.run(61)
    probes = [sim.build_rider(*trip).route(route).spawn() for trip, route in servable_trips(sim)]
    assert sim.run_until_quiet(limit)
    assert {sim.world.rider(rider).phase for rider in probes} <= {RiderPhase.ARRIVED}
    sim.run(sim.time.seconds_to_ticks(1500))
    sim.log_events = True
    sim.drain_events()
    sim.run(sim.time.seconds_to_ticks(100))
    assert not of_type(sim.drain_events(), DoorOpened)
    assert not any(sim.destination_queue(car) for car in sim.elevators)
    invariants.check_all(sim)


def servable_trips(sim):
    """A few trips that some car in service can make, each with its route."""
    trips = {
        trip: Route.direct(*trip, car.group)
        for car in sim.world.elevators
        for trip in permutations(sorted(invariants.usable_stops(sim, car)), 2)
    }
    return list(trips.items())[:: len(trips) // 8 + 1]


def test_no_sequence_of_calls_breaks_the_simulation():
    long = os.environ.get("HYPOTHESIS_PROFILE") == "long"
    profile = settings(
        max_examples=25 if long else 15,
        stateful_step_count=30,
        derandomize=not long,
        # Shrinking these examples takes many minutes, and each step names its edits anyway.
        phases=[hypothesis.Phase.generate],
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    end = time.monotonic() + LONG_SECONDS
    run_state_machine_as_test(Machine, settings=profile)
    while long and time.monotonic() < end:
        run_state_machine_as_test(Machine, settings=profile)
        print(f"{Machine.examples} examples", flush=True)

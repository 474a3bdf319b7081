import copy
import pickle
from dataclasses import dataclass, field

import pytest

from elevator_engine import (
    DISPATCH_STRATEGIES,
    REPOSITION_STRATEGIES,
    DispatchStrategy,
    EntityId,
    EtdDispatch,
    Event,
    GroupNotFound,
    InvalidConfig,
    InvalidState,
    MidTickSnapshot,
    RepositionStrategy,
    ReturnToLobby,
    UnresolvedCustomStrategy,
    WorldSnapshot,
    register_strategy,
)
from elevator_engine.kernels.entries import ADVANCE, engine
from elevator_engine.state.codes import Pause
from tests.sites import Nearest, bank, crowd, outcome, sky_lobby


@dataclass
class Fair(DispatchStrategy):
    """Spares the cars that it has ranked most."""

    penalty: float = 0.5
    ranked: dict[EntityId, int] = field(default_factory=dict, init=False)

    def rank(self, ctx):
        self.ranked[ctx.car] = self.ranked.get(ctx.car, 0) + 1
        return abs(ctx.car_position - ctx.stop_position) + self.penalty * (self.ranked[ctx.car] % 9)


class Wander(RepositionStrategy):
    def __init__(self, turn):
        self.turn = turn

    def reposition(self, ctx):
        self.turn += 1
        return dict.fromkeys(ctx.cars, ctx.stops[self.turn % len(ctx.stops)])


class Scored(DispatchStrategy):
    """Holds a function, which JSON cannot."""

    def __init__(self):
        self.score = abs

    def rank(self, ctx):
        return self.score(ctx.car_position - ctx.stop_position)


class Unregistered(Fair):
    pass


register_strategy("fair", Fair)
register_strategy("wander", Wander)


def through_bytes(sim, **options):
    return WorldSnapshot.from_bytes(sim.snapshot().to_bytes()).restore(**options)


COPIES = {
    "memory": lambda sim: sim.snapshot().restore(),
    "bytes": through_bytes,
    "clone": lambda sim: sim.clone(),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda sim: pickle.loads(pickle.dumps(sim)),
}


def busy(dispatch="etd", ticks=700, **options):
    sim = crowd(sky_lobby(dispatch, **options))
    sim.tag_entity(sim.stops[0], "lobby")
    sim.schedule_service_mode(900, sim.elevators[0], "out_of_service")
    sim.schedule_service_mode(1400, sim.elevators[0], "normal")
    sim.run(ticks)
    return sim


@pytest.mark.parametrize("way", COPIES)
@pytest.mark.parametrize("python", [False, True])
def test_every_kind_of_copy_continues_identically(way, python):
    sim = busy(Fair(2.0), reposition=Wander(3)) if python else busy(reposition="adaptive")
    twin = COPIES[way](sim)
    assert outcome(twin) == outcome(sim)
    assert twin.snapshot() == sim.snapshot()
    assert (twin.dispatchers[10] is twin.dispatchers[20]) == python


@pytest.mark.parametrize("control", ["free", "collective"])
@pytest.mark.parametrize("dispatch", [*DISPATCH_STRATEGIES, EtdDispatch(3.0, 0.0, 1.0)], ids=str)
def test_a_run_restored_again_and_again_is_the_same_run(dispatch, control):
    if getattr(DISPATCH_STRATEGIES.get(dispatch), "control", None) not in (None, control):
        control = None
    straight = busy(dispatch, 0, control=control)
    relayed = straight.clone()
    for _ in range(8):
        relayed.run(101)
        relayed = through_bytes(relayed)
    assert relayed.dispatchers == straight.dispatchers
    assert outcome(relayed, 400) == outcome(straight, 8 * 101 + 400)


@pytest.mark.parametrize("reposition", [*REPOSITION_STRATEGIES, ReturnToLobby(2)], ids=str)
def test_repositioning_is_restored(reposition):
    sim = crowd(sky_lobby(reposition=reposition), riders=20)
    sim.run(1000)
    twin = through_bytes(sim)
    assert twin.reposition_id(10) == sim.reposition_id(10)
    assert outcome(twin) == outcome(sim)


@pytest.mark.parametrize("way", COPIES)
def test_a_tick_paused_at_a_question_can_be_copied(way):
    sim = busy(Fair())
    while engine.compiled(sim.state, ADVANCE, 10**6, 0) != Pause.DISPATCH:
        sim.upkeep()
    twin = COPIES[way](sim)
    assert twin.drain_events() == sim.drain_events()
    assert outcome(twin) == outcome(sim)


def test_an_edited_building_is_restored():
    sim = busy("route_etd")
    low, high = sim.all_lines()
    roof = sim.add_stop("Roof", 50.0, high)
    sim.build_rider(sim.stops[1], roof).access_control([sim.stops[4], roof]).spawn()
    sim.remove_elevator(sim.elevators[1])
    sim.remove_stop(sim.stops[2])
    sim.disable(sim.stops[6])
    sim.assign_line_to_group(low, sim.add_group("New", Fair()))
    sim.despawn_rider(sim.world.riders[3].id)
    twin = through_bytes(sim)
    assert twin.add_stop("Cellar", -4.0, low) == sim.add_stop("Cellar", -4.0, low)
    assert outcome(twin) == outcome(sim)
    assert twin.snapshot() == sim.snapshot()


def test_how_a_run_was_driven_leaves_no_trace_in_its_bytes():
    plain, fussy = busy(ticks=0), busy(ticks=0)
    fussy.state.reserve(riders=5000, queue=9, tags=7)
    fussy.add_after_hook("doors", lambda world: world.sim.metrics.p95_wait_time)
    plain.run(1000)
    for _ in range(1000):
        fussy.step()
        if fussy.current_tick % 300 == 0:
            fussy.pending_events()
    assert fussy.snapshot().to_bytes() == plain.snapshot().to_bytes()
    fussy.step()
    assert fussy.snapshot() != plain.snapshot()


def test_a_snapshot_stays_as_it_was_taken():
    sim = busy(Fair())
    snapshot, expected = sim.snapshot(), outcome(sim)
    assert outcome(snapshot.restore()) == outcome(snapshot.restore()) == expected
    assert snapshot.tick == 700


def test_no_snapshot_within_a_tick():
    sim = bank()
    sim.run_advance_transient()
    with pytest.raises(MidTickSnapshot):
        sim.snapshot()
    sim.advance_tick()
    assert sim.snapshot().tick == 1
    sim.add_before_hook("loading", lambda world: world.sim.snapshot())
    with pytest.raises(MidTickSnapshot):
        sim.step()


@pytest.mark.parametrize("stand_in", [Unregistered, Unregistered(99.0)])
def test_an_unregistered_strategy_must_be_supplied_and_keeps_its_memory(stand_in):
    sim = busy(Unregistered(2.0))
    with pytest.raises(UnresolvedCustomStrategy, match="'Unregistered' of group 10"):
        through_bytes(sim)
    assert outcome(through_bytes(sim, strategies={"Unregistered": stand_in})) == outcome(sim)


def test_the_id_given_to_set_dispatch_is_the_saved_name():
    sim = bank()
    sim.set_dispatch(0, Nearest(), "mine")
    assert through_bytes(sim, strategies={"mine": Nearest}).strategy_id(0) == "mine"
    sim.set_dispatch(0, Nearest(), "etd")
    with pytest.raises(UnresolvedCustomStrategy):
        through_bytes(sim)


def test_a_strategy_that_cannot_be_saved_needs_an_object_in_its_place():
    sim = busy(Scored())
    with pytest.raises(UnresolvedCustomStrategy, match=r"Scored\.score"):
        through_bytes(sim, strategies={"Scored": Scored})
    twins = [
        through_bytes(sim, strategies=s) for s in ({"Scored": Scored()}, dict(sim.dispatchers))
    ]
    assert outcome(twins[0]) == outcome(twins[1]) == outcome(sim)


def test_a_registered_strategy_that_cannot_be_saved_fails_at_once():
    strategy = Wander(object())
    with pytest.raises(InvalidConfig, match=r"Wander\.turn"):
        bank(reposition=strategy).snapshot()


def test_a_group_can_be_given_another_strategy():
    sim = busy("destination")
    twin = through_bytes(sim, strategies={20: "look", 10: ReturnToLobby(1)})
    sim.set_dispatch(20, "look")
    sim.set_reposition(10, ReturnToLobby(1))
    assert outcome(twin) == outcome(sim)
    with pytest.raises(GroupNotFound):
        through_bytes(sim, strategies={3: "look"})


def test_a_name_belongs_to_one_class():
    for name in ("fair", "etd", "adaptive"):
        with pytest.raises(InvalidConfig, match=name):
            register_strategy(name, Nearest)
    with pytest.raises(InvalidConfig, match="class"):
        register_strategy("nearest", Nearest())


def test_events_of_a_users_own_class_must_be_drained_first():
    class Alarm(Event):
        pass

    sim = bank()
    sim.events.emit(Alarm(0))
    with pytest.raises(InvalidState, match="drain"):
        sim.snapshot()

"""Every rider is in exactly one place, on a route that exists."""

import numpy as np

from elevator_engine.columns import Array
from elevator_engine.consistency.fields import Rows, require
from elevator_engine.state.codes import DOWN, NEVER, NONE, RiderPhase

ABOARD = (RiderPhase.BOARDING, RiderPhase.RIDING)


def by_stop(rows: Rows, owners: Array, stops: Array) -> Array:
    """Places in a flattened table that has a row of stops for each car or group."""
    places: Array = owners.astype(np.int64) * rows.state.sizes["stops"] + stops
    return places


def hall_numbers(rows: Rows, riders: Array) -> Array:
    """Where waiting riders' halls come in the flattened table."""
    places: Array = 2 * by_stop(rows, riders["group"], riders["stop"]) + riders["direction"]
    return places


def check_riders(rows: Rows) -> None:
    riders, clock = rows["riders"], rows.state.clock
    phase, stop, leg_to = riders["phase"], riders["stop"], riders["leg_to"]
    waiting, aboard = phase == RiderPhase.WAITING, np.isin(phase, ABOARD)
    exiting, on_a_leg = phase == RiderPhase.EXITING, phase <= RiderPhase.WALKING
    travelling = on_a_leg & ~(exiting & (riders["next_leg"] == NONE))
    require((riders["finished"] == NEVER) == travelling, "riders.finished", "belies their phase")
    require(travelling.sum() == rows.state.counts.travelling, "counts.travelling", "is wrong")
    require(riders["since"] <= clock.tick, "riders.since", "is in the future")
    require(stop[aboard] == NONE, "riders.stop", "is set for someone aboard")
    rows.require_alive("stops", stop[~aboard & on_a_leg], "riders.stop")
    rows.require_alive("stops", leg_to[on_a_leg], "riders.leg_to")
    rows.require_alive("stops", riders["destination"][travelling], "riders.destination")
    for field in ("stop", "origin", "destination"):
        rows.require_alive("stops", riders[field], f"riders.{field}", or_none=True)
    rows.require_alive("cars", riders["car"][aboard], "riders.car")
    require(riders["car"][~(aboard | exiting)] == NONE, "riders.car", "is set outside a car")
    rows.require_alive("cars", riders["assigned_car"], "riders.assigned_car", or_none=True)
    require(riders["assigned_car"][~waiting] == NONE, "riders.assigned_car", "outlasts the wait")
    rows.require_alive("lines", riders["line"][waiting], "riders.line", or_none=True)
    require(riders["group"][waiting] != NONE, "riders.group", "is missing")
    positions = rows.state.array("stops")["position"]
    down = positions[leg_to[waiting]] <= positions[stop[waiting]]
    require(down == (riders["direction"][waiting] == DOWN), "riders.direction", "is the wrong way")
    doubted = clock.in_doubt == NONE or clock.in_doubt in riders["slot"][waiting]
    require(doubted, "clock.in_doubt", "is not a waiting rider")


def check_routes(rows: Rows) -> None:
    """Only legs that someone is still to take need their stops and lines."""

    def exist(legs: Array) -> Array:
        return rows.alive("stops", legs["to"]) & rows.alive("lines", legs["line"], or_none=True)

    riders, traffic = rows["riders"], rows["traffic"]
    sound = [*exist(rows["legs"]).tolist(), True]
    for slot, rest in enumerate(rows["legs"]["next"].tolist()):
        sound[slot] &= sound[rest]
    ahead = riders["next_leg"][riders["finished"] == NEVER]
    require(np.array(sound)[ahead], "riders.next_leg", "needs a stop or line that is gone")
    scheduled = exist(traffic["first_leg"]) & np.array(sound)[traffic["first_leg"]["next"]]
    require(scheduled, "traffic.first_leg", "needs a stop or line that is gone")
    for field in ("origin", "destination"):
        rows.require_alive("stops", traffic[field], f"traffic.{field}")


def check_chains(rows: Rows) -> None:
    state, riders = rows.state, rows["riders"]
    phase, stops = riders["phase"], state.array("stops")
    table = state.array("riders")[: state.counts.riders]
    following, preceding = table["next"].tolist(), table["previous"].tolist()
    for name, chains, phases, places in (
        ("halls.riders", rows["halls"]["riders"], [RiderPhase.WAITING], hall_numbers(rows, riders)),
        ("cars.riders", state.array("cars")["riders"], ABOARD, riders["car"]),
        ("stops.abandoned", stops["abandoned"], [RiderPhase.ABANDONED], riders["stop"]),
        ("stops.residents", stops["residents"], [RiderPhase.RESIDENT], riders["stop"]),
        (
            "counts.in_transit",
            rows["counts"]["in_transit"],
            [RiderPhase.EXITING, RiderPhase.WALKING],
            np.zeros(len(riders), np.int64),
        ),
    ):
        inside, chains = np.isin(phase, phases) & (places != NONE), chains.ravel()
        counts = np.bincount(places[inside], minlength=len(chains))
        require(chains["count"] == counts, name, "miscounts its riders")
        unseen = dict(zip(riders["slot"][inside].tolist(), places[inside].tolist(), strict=True))
        for place in np.flatnonzero(counts).tolist():
            (count, slot, last), before = chains[place].tolist(), NONE
            for _ in range(count):
                linked = unseen.pop(slot, NONE) == place and before in (NONE, preceding[slot])
                require(linked, name, "is not linked through its own riders")
                before, slot = slot, following[slot]
            require(before == last, name, "does not end at its last rider")
    free, slot = set(np.flatnonzero(table["id"] == 0).tolist()), state.counts.free_rider
    while slot in free:
        free.remove(slot)
        slot = following[slot]
    require(slot == NONE and not free, "counts.free_rider", "does not link the free rows")

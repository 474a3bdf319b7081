"""The sums that are kept up to date as riders come and go, against a fresh count."""

import math

import numpy as np

from elevator_engine.columns import Array, column
from elevator_engine.consistency.fields import Rows, require
from elevator_engine.consistency.riders import ABOARD, by_stop, hall_numbers
from elevator_engine.state.codes import NONE, RiderPhase


def _require_sum(rows: Rows, name: str, places: Array, amounts: Array | int = 1) -> None:
    """Each rider, or arrival, adds their amount at their place in the flattened column."""
    kept = column(rows.state.array(name.partition(".")[0]), name).ravel()
    fresh = np.zeros(len(kept), kept.dtype)
    np.add.at(fresh, places, np.asarray(amounts, kept.dtype))
    # Running sums of weights drift by rounding, in proportion to the weights that have passed.
    real = kept.dtype.kind == "f"
    same = abs(kept - fresh) <= 1e-2 + 1e-9 * fresh if real else kept == fresh
    require(same, name, "does not add up")


def check_waiting(rows: Rows) -> None:
    riders = rows["riders"][rows["riders"]["phase"] == RiderPhase.WAITING]
    halls, places = rows["halls"], hall_numbers(rows, riders)
    _require_sum(rows, "halls.weight", places, riders["weight"])
    _require_sum(rows, "halls.since", places, riders["since"])
    _require_sum(rows, "stops.waiting", riders["stop"])
    _require_sum(rows, "counts.waiting", np.zeros_like(places))
    _require_sum(rows, "counts.waiting_since", np.zeros_like(places), riders["since"])
    _require_sum(rows, "groups.calls", np.append(riders["group"], halls["summoned"].nonzero()[0]))
    lightest = halls["lightest"].ravel()[places]
    require(lightest <= riders["weight"], "halls.lightest", "is more than a rider weighs")
    deadlines = np.maximum(halls["deadline"].ravel()[places], rows.state.clock.next_deadline)
    require(deadlines <= riders["deadline"], "riders.deadline", "would be missed")
    require(halls["lit"] | ~(halls["acknowledged"] | halls["summoned"]), "halls.lit", "is out")
    rows.require_alive("stops", halls["lit"].nonzero()[1], "halls.lit")
    bound = riders[riders["assigned_car"] != NONE]
    _require_sum(rows, "cars.booked_weight", bound["assigned_car"], bound["weight"])
    ends = [by_stop(rows, bound["assigned_car"], bound[end]) for end in ("stop", "leg_to")]
    _require_sum(rows, "links.booked", np.concatenate(ends))


def check_loads(rows: Rows) -> None:
    riders = rows["riders"][np.isin(rows["riders"]["phase"], ABOARD)]
    cars, links, groups = rows["cars"], rows["links"], rows.state.array("cars")["group"]
    _require_sum(rows, "cars.load", riders["car"], riders["weight"])
    require(cars["load"] <= cars["weight_capacity"], "cars.load", "is over the car's capacity")
    _require_sum(rows, "links.riders", by_stop(rows, riders["car"], riders["leg_to"]))
    _require_sum(rows, "landings.bound", by_stop(rows, groups[riders["car"]], riders["leg_to"]))
    require(links["pressed"][riders["car"], riders["leg_to"]], "links.pressed", "lacks a rider's")
    owners, stops = links["pressed"].nonzero()
    rows.require_alive("stops", stops, "links.pressed")
    _require_sum(rows, "cars.buttons", owners)
    has_drop_off = cars["drop_off"] != NONE
    lit = has_drop_off & links["pressed"][cars["slot"], cars["drop_off"]]
    require(np.where(cars["buttons"], lit, ~has_drop_off), "cars.drop_off", "is not a lit button")
    for field, extreme, empty in (
        ("highest_button", np.maximum, -math.inf),
        ("lowest_button", np.minimum, math.inf),
    ):
        fresh = np.full(len(links), empty)
        extreme.at(fresh, owners, rows.state.array("stops")["position"][stops])
        require(cars[field] == fresh[cars["slot"]], f"cars.{field}", "does not match the buttons")


def check_recent(rows: Rows) -> None:
    recent = rows["recent"]
    require((recent["group"] != NONE) & (recent["origin"] != NONE), "recent", "names no landing")
    _require_sum(rows, "landings.recent", by_stop(rows, recent["group"], recent["origin"]))
    _require_sum(rows, "groups.recent", recent["group"])
    _require_sum(rows, "groups.recent_to_lobby", recent["group"], recent["to_lobby"])

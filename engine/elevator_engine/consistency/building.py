"""Stops, lines, groups and cars."""

import numpy as np

from elevator_engine.building import TABLE_OF, reindex
from elevator_engine.catalog import Catalog
from elevator_engine.columns import column
from elevator_engine.consistency.fields import Rows, require
from elevator_engine.ids import EntityId, Kind
from elevator_engine.state.codes import AT_STOP, NONE, ElevatorPhase

_DERIVED = (
    "counts.stops",
    "clock.any_energy",
    "cars.group",
    "cars.next",
    "cars.speed_limit",
    "links.on_line",
    "links.served",
    "groups.fleet.count",
    "groups.fleet.first",
    "groups.stops",
    "groups.lobby",
    "landings.index",
    "shaft",
    "floors",
)


def check_catalog(rows: Rows, catalog: Catalog) -> None:
    ids = {kind: set(rows[table]["id"].tolist()) for kind, table in TABLE_OF.items()}
    stops = ids[Kind.STOP]
    for kind in (Kind.STOP, Kind.ELEVATOR, Kind.LINE):
        newest = EntityId(max(ids[kind])).number if ids[kind] else NONE
        require(newest < catalog.created.get(kind, 0) < 2**32, "created", "would repeat an id")
    named = stops | ids[Kind.ELEVATOR] | ids[Kind.LINE]
    require(catalog.names.keys() == named, "names", "must list each stop, elevator and line")
    changed = {change.elevator for change in catalog.service_changes}
    require(changed <= ids[Kind.ELEVATOR], "service_changes", "names none of the cars")
    serials = rows["riders"]["id"]
    newest = EntityId(serials.max()).number if len(serials) else NONE
    require(newest < rows.state.counts.rider_serial, "counts.rider_serial", "would repeat an id")
    require(catalog.serves.keys() == ids[Kind.LINE], "serves", "must list each line")
    for name, listed in (
        ("serves", {stop for served in catalog.serves.values() for stop in served}),
        ("stop_entities", set(catalog.stop_entities.values())),
        ("lobby", {catalog.lobby} - {None}),
    ):
        require(listed <= stops, name, "names none of the stops")
    slots = {group: slot for slot, group in enumerate(rows["groups"]["id"].tolist())}
    require(len(slots) == len(rows["groups"]), "groups.id", "is repeated")
    require(catalog.group_slots == slots, "group_slots", "must list each group")
    require(catalog.group_names.keys() == slots.keys(), "group_names", "must list each group")
    require(rows["lines"]["group"] != NONE, "lines.group", "names no group")
    listed_riders = set(rows["riders"]["id"][rows["riders"]["has_access_list"]].tolist())
    require(listed_riders <= catalog.access.keys(), "access", "a rider's list is missing")
    tags = sorted(catalog.tags.values())
    numbered = tags == list(range(len(tags))) and len(tags) <= len(rows["tags"])
    require(numbered, "tags", "must each have a row")
    require(rows["tag_links"]["tag"] < len(tags), "tag_links.tag", "has no name")


def check_cars(rows: Rows) -> None:
    state, cars = rows.state, rows["cars"]
    free = state.array("cars")[state.array("cars")["id"] == 0]
    resting = (free["phase"] == ElevatorPhase.IDLE) & (free["mover"] == NONE) & free["disabled"]
    require(resting & (free["queued"] == 0) & ~free["has_energy"], "cars", "a free row is active")
    rows.require_alive("lines", cars["line"], "cars.line", or_none=True)
    shelved = cars["disabled"] & (cars["phase"] == ElevatorPhase.IDLE) & (cars["queued"] == 0)
    shelved &= cars["buttons"] == 0
    require(shelved | (cars["line"] != NONE), "cars.line", "is none in a working car")
    for field in ("stop", "target", "choice", "drop_off"):
        rows.require_alive("stops", cars[field], f"cars.{field}", or_none=True)
    require(cars["mover"] == NONE, "cars.mover", "is set outside the loading phase")
    require(cars["sweep"] != 0, "cars.sweep", "has no direction")
    phase, positions = cars["phase"], state.array("stops")["position"]
    moving = (phase == ElevatorPhase.MOVING_TO_STOP) | (phase == ElevatorPhase.REPOSITIONING)
    at_stop, has_target = cars["stop"] != NONE, cars["target"] != NONE
    require(~(moving & at_stop), "cars.stop", "is set in a moving car")
    is_open = (phase == ElevatorPhase.DOOR_OPENING) | (phase == ElevatorPhase.LOADING)
    require(at_stop | ~is_open, "cars.stop", "is none, with doors open")
    require(moving | (cars["velocity"] == 0.0), "cars.velocity", "is not 0 in a standing car")
    require(moving | ~has_target, "cars.target", "is set in a standing car")
    require(has_target | (phase != ElevatorPhase.MOVING_TO_STOP), "cars.target", "is missing")
    there = abs(cars["position"] - positions[cars["stop"]]) <= AT_STOP
    require(there | ~at_stop, "cars.position", "is not its stop's")
    aimed = cars["goal"] == positions[cars["target"]]
    require(aimed | ~has_target, "cars.goal", "is not its target's position")
    require(cars["queued"] <= state.sizes["queue"], "cars.queued", "is longer than the queue")
    queued = np.arange(state.sizes["queue"]) < cars["queued"][:, None]
    rows.require_alive("stops", rows["queues"][cars["slot"]][queued], "queues")
    restricted = rows["links"]["restricted"][cars["slot"]].nonzero()[1]
    rows.require_alive("stops", restricted, "links.restricted")


def check_derived(rows: Rows, catalog: Catalog) -> None:
    state, derived = rows.state, rows.state.copy()
    reindex(derived, catalog)
    for name in _DERIVED:
        table = name.partition(".")[0]
        same = column(state.array(table), name) == column(derived.array(table), name)
        require(same, name, "does not follow from the lines and their stops")
    # A car that is slowing to a lower top speed leaves a larger margin than it now needs.
    margin = derived.counts.event_margin
    most = margin + state.sizes["cars"] * state.sizes["stops"]
    require(margin <= state.counts.event_margin <= most, "counts.event_margin", "is out of range")

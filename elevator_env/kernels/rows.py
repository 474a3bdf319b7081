"""The rows that an observation is made of. `docs/environments.md` gives their formulas."""

import numpy as np

from elevator_engine.state.schema import Flag, Int, Single, record

# The manifest and the cars are divided by these, so that they are of order one.
PEOPLE = 10.0
KILOGRAMS = 1000.0
METRES = 100.0
METRES_PER_SECOND = 5.0
MINUTE = 60.0
PHASES = 6.0


@record
class Shape:
    """Which view an observation belongs to, and where its blocks start."""

    stops: Int  # padded, like `cars`
    cars: Int
    bound_at: Int
    cars_at: Int
    context_at: Int
    features_at: Int
    decision_view: Flag
    features: Flag


@record
class StopRow:
    """One stop's line of the manifest."""

    present: Single
    position: Single  # METRES
    lobby: Single
    waiting_up: Single  # PEOPLE
    waiting_down: Single
    waiting_weight: Single  # KILOGRAMS
    longest_wait: Single  # MINUTE
    summed_wait: Single  # PEOPLE × MINUTE
    recent_arrivals: Single  # PEOPLE per MINUTE


@record
class CarRow:
    in_service: Single
    position: Single  # METRES
    velocity: Single  # METRES_PER_SECOND
    phase: Single  # PHASES
    going_up: Single
    going_down: Single
    load: Single  # of its capacity
    has_target: Single
    target: Single  # METRES; its own position without a target
    asked: Single


@record
class FeatureRow:
    """One stop as one car sees it. Times and counts are compressed by `soft`."""

    legal: Single
    flight: Single
    here: Single
    ahead: Single
    target: Single
    default: Single
    drop_off: Single
    own_riders: Single
    lobby: Single
    height: Single
    arrival_share: Single
    waiting_with: Single
    waiting_against: Single
    pickup: Single
    pickup_wait: Single
    reverses: Single
    unclaimed: Single
    unclaimed_riders: Single
    soonest: Single
    lead: Single
    pickup_flight: Single
    riders_delayed: Single
    new_stops: Single
    shared_stops: Single
    onward_trip: Single
    onward_calls: Single
    rivals_heading: Single
    rival_up: Single
    rival_down: Single
    rival_free: Single
    calls_passed: Single
    calls_beyond: Single
    wait_beyond: Single
    parking_gain: Single
    parking_regret: Single
    advised: Single
    allocated: Single
    added_cost: Single
    cost_margin: Single
    overdue: Single


@record
class ContextRow:
    """What one car knows of itself and of the whole group."""

    load: Single
    riders: Single
    drop_offs: Single
    moving: Single
    parking: Single
    fetching: Single
    fetch_wait: Single
    fetch_lead: Single
    height: Single
    busy_for: Single
    fleet: Single
    idle_rivals: Single
    lobby_rivals: Single
    arrival_rate: Single
    from_lobby: Single
    to_lobby: Single
    waiting: Single
    riding: Single
    open_calls: Single
    longest_wait: Single
    wait_ahead: Single
    ride_ahead: Single
    response: Single
    fleet_busy: Single
    stops: Single
    crossing: Single
    door_cycle: Single
    transfer: Single
    capacity: Single
    free_rules: Single
    own_calls: Single
    own_route: Single
    routes_cost: Single
    routes_length: Single


STOP_ROW = np.dtype(StopRow)
CAR_ROW = np.dtype(CarRow)
FEATURE_ROW = np.dtype(FeatureRow)
CONTEXT_ROW = np.dtype(ContextRow)
FEATURES = FEATURE_ROW.itemsize // 4
CONTEXT = CONTEXT_ROW.itemsize // 4

"""Every field of the simulation's state, with its unit.

Lengths are metres, weights kilograms and times ticks. An empty slot reference is NONE, and a
row whose `id` is 0 is free.
"""

from elevator_engine.state.schema import (
    CarSlot,
    Code,
    Flag,
    Float,
    GroupSlot,
    Int,
    LegSlot,
    LineSlot,
    Long,
    RiderSlot,
    StopSlot,
    TagLinkSlot,
    TagSlot,
    record,
)


@record
class Chain:
    """A list threaded through the `next` fields of a table's rows."""

    count: Int
    first: Int  # meaningless, like `last`, while the list is empty
    last: Int


@record
class Clock:
    """Time, and the place that the tick has reached."""

    tick: Long
    dt: Float  # seconds per tick
    ticks_per_second: Float
    next_arrival: Long  # of the first traffic row still to spawn
    next_deadline: Long  # no later than any hall's `deadline`
    next_expiry: Long  # when the oldest recent arrival is forgotten
    next_service_change: Long
    substepped: Long  # the last tick on which a phase was run by hand
    survey: Long  # numbers the latest count of who is answering which call
    revision: Long  # counts changes to queues, buttons, loads and recent arrivals, and edits
    plan: Int  # bit set: the stages of a whole tick, hooks included
    todo: Int  # bit set: the stages left of this tick
    hook: Int  # the stage at which `Pause.HOOK` was returned
    cursor: Int  # the group that the dispatch or reposition phase has reached
    asking: GroupSlot  # the group whose question is open
    in_doubt: RiderSlot  # has just begun a leg that Python must look at
    answered: Flag  # the open question has its answers, in the cars' `choice`
    logs_events: Flag
    any_boarding: Flag
    any_parking: Flag  # some group has a reposition strategy
    any_energy: Flag  # some car has an energy profile
    any_queued: Flag  # some car may have a queued stop that is not its target


@record
class Counts:
    """Rows in use, and people present."""

    events: Int
    events_ready: Int  # those of completed ticks
    event_margin: Int  # the most that cars and halls can emit in one tick
    samples: Int
    recent: Int
    recent_expired: Int
    traffic: Int
    traffic_spawned: Int
    riders: Int  # slots ever used
    free_rider: RiderSlot  # heads the despawned slots, linked through `next`
    stops: Int  # living
    legs: Int
    tag_links: Int
    pairs: Int
    open_calls: Int
    waiting: Int
    travelling: Int  # between the start of a journey and its end, those waiting included
    waiting_since: Long  # sum over those waiting
    rider_serial: Long
    in_transit: Chain  # Exiting and Walking riders


@record
class Tally:
    """Running totals, for the whole building."""

    spawned: Long
    boarded: Long
    delivered: Long
    abandoned: Long
    settled: Long
    rerouted: Long
    moves: Long  # stops passed or reached
    wait: Long  # summed over boardings
    longest_wait: Long
    ride: Long  # final legs, summed over deliveries
    journey: Long  # summed over deliveries
    waiting_ticks: Long  # people waiting, summed over ticks
    travelling_ticks: Long  # people travelling, summed over ticks
    age_ticks: Float  # the ages of all waits, summed over ticks
    distance: Float
    reposition_distance: Float
    energy_consumed: Float
    energy_regenerated: Float


@record
class Car:
    position: Float
    velocity: Float  # m/s, positive upwards
    goal: Float  # where the trip ends: the target's position, if there is a target
    speed_limit: Float  # m/s: `max_speed`, or less under inspection
    acceleration: Float  # m/s²
    deceleration: Float  # m/s²
    clear_above: Float  # no stop lies strictly between this and `clear_below`
    clear_below: Float
    load: Float
    weight_capacity: Float
    answered_at: Long
    door_timer: Int  # left of the present door phase
    transfer_timer: Int  # until the next rider may get in or out
    turn_timer: Int  # until the car sets off
    queued: Int  # length of its destination queue
    stop: StopSlot  # where it stands
    target: StopSlot  # where it is going
    phase: Code
    mode: Code
    heading: Code  # +1 or -1: the direction of this trip or the last; 0 before the first
    sweep: Code  # +1 or -1: memory of the sweeping strategies
    going_up: Flag  # the direction lamps
    going_down: Flag
    disabled: Flag
    dispatched: Flag  # its target came from dispatch, which may change it
    aborting: Flag  # braking to a halt; nothing but its queue redirects it
    overshooting: Flag  # cannot brake in time for its goal
    serving_queue: Flag  # this door cycle uses up a queue entry
    transferring: Flag  # the doors wait for a rider
    refused: Flag  # has turned someone away for weight, and nobody has left since
    asked: Flag  # dispatch owes it an answer
    has_energy: Flag
    slot: CarSlot
    next: CarSlot  # in its group
    group: GroupSlot
    line: LineSlot  # NONE, like `group`, for a disabled car whose line has been removed
    choice: StopSlot  # the answer that it has been given
    buttons: Int  # lit car buttons
    calls: Int  # hall calls allocated to it
    drop_off: StopSlot  # the lit button to serve next
    mover: RiderSlot  # gets in or out on this tick
    riders: Chain
    max_speed: Float  # m/s
    highest_button: Float  # position; -inf without any
    lowest_button: Float  # position; +inf without any
    booked_weight: Float  # of the waiting riders bound to it
    route_cost: Float  # of its route as allocated; negative until worked out
    id: Long
    ask_at: Long  # when it is next asked, whatever else happens
    parked_until: Long  # no repositioning before then
    favour_until: Long  # until then, a nudge draws it to `favoured` or keeps it away
    favour: Float  # seconds taken off its cost for the calls there
    favoured: StopSlot
    moves: Long
    door_open_ticks: Int
    door_transition_ticks: Int
    transfer_ticks: Int
    turn_ticks: Int
    tags: TagLinkSlot
    inspection_speed_factor: Float
    idle_cost_per_tick: Float
    move_cost_per_tick: Float
    weight_factor: Float
    regen_factor: Float


@record
class Stop:
    position: Float
    id: Long
    residents: Chain
    abandoned: Chain
    waiting: Int  # in all groups
    tags: TagLinkSlot
    disabled: Flag


@record
class Line:
    id: Long
    group: GroupSlot
    tags: TagLinkSlot
    disabled: Flag


@record
class Tuning:
    """Weights of the built-in dispatch strategies, in seconds of cost."""

    delay: Float  # per second of detour for someone aboard
    doors: Float  # per second of door cycles on the way
    age: Float  # taken off per second that a stop's riders have waited in all
    wrong_direction: Float
    car_call: Float  # taken off for a stop that the car will make anyway
    load: Float  # for a full car
    calls: Float  # for each hall call that the car already has
    busy: Float  # per second of a car's route, for each rider a minute that the car can expect
    urgency: Float  # added per second of further waiting, for each second that a call has waited
    reassignment: Float  # for taking a call from the car that has it
    review: Float  # seconds between reviews of an allocation, for each call in the group


@record
class Group:
    ask_at: Long  # no later than any car's `ask_at`, unless the answer is known to hold
    poll_at: Long  # NEVER, unless `poll_ticks` is set
    poll_ticks: Int  # if not 0, the caller is asked this often, and only then
    slot: GroupSlot
    fleet: Chain
    stops: Int  # how many its lines serve
    lobby: StopSlot
    calls: Int  # riders waiting, and buttons pressed without one
    recent: Int  # recent arrivals
    recent_to_lobby: Int
    ack_latency_ticks: Int
    home: StopSlot  # for return_to_lobby; the lobby if NONE
    dispatcher: Code
    parking: Code
    changed: Flag  # in demand or the cars available, since the last question
    questioned: Flag  # a car has been asked since the last answers
    collective: Flag  # else free rules
    buttons_only: Flag  # its controller sees neither queues nor destinations before boarding
    destination_calls: Flag  # riders are bound to a car as they arrive
    advised: Flag  # calls are allocated as by route_etd before the caller is asked
    park_at: Long
    id: Long  # the config id
    tuning: Tuning


@record
class Landing:
    """One group's entrance at one stop."""

    index: Int  # among the group's stops from the bottom up, or NONE
    bound: Int  # riders in the group's cars who get out here
    recent: Int  # recent arrivals; button presses if the group sees only buttons
    busy_below: Int  # lower stops with a call or a rider bound there, at the last survey
    arrivals: Long  # ever
    alighting: Float  # riders who get out here, on the route being forecast


@record
class Hall:
    """The hall call of one landing and direction, and the riders behind it, oldest first."""

    riders: Chain
    lit: Flag
    acknowledged: Flag
    summoned: Flag  # pressed with no rider behind it
    weight: Float
    since: Long  # sum over its riders
    lit_at: Long
    lightest: Float  # no more than any of its riders weighs
    deadline: Long  # no later than its acknowledgement and its riders' deadlines
    claim: Long  # the last survey in which a car was answering it
    allocated_at: Long  # when a car was last chosen for it
    allocated: Int  # riders whom cars are to fetch


@record
class Link:
    """What ties one car to one stop."""

    riders: Int  # aboard, and getting out there
    booked: Int  # waiting riders bound to the car who get in or out there
    fetch_up: Int  # riders of the hall call there who are allocated to the car
    fetch_down: Int
    pressed: Flag  # the car button is lit
    restricted: Flag
    on_line: Flag  # the stop is enabled and on the car's line
    served: Flag  # on its line and not restricted


@record
class Rider:
    id: Long
    weight: Float
    max_crowding: Float  # skips cars whose load is a larger share of their capacity
    started: Long  # the journey
    since: Long  # began waiting, or boarded
    waited: Long  # on the journey's earlier legs
    finished: Long  # arrived or gave up; NEVER before then
    deadline: Long  # gives up waiting
    claim: Long  # the last survey in which a car was coming for them
    slot: RiderSlot
    next: RiderSlot
    previous: RiderSlot
    origin: StopSlot  # NONE once that stop is removed; after the journey, so are the others
    destination: StopSlot
    stop: StopSlot  # NONE in a car
    car: CarSlot
    assigned_car: CarSlot  # the only one that they will board
    leg_to: StopSlot  # where this leg ends
    group: GroupSlot  # of this leg; NONE for a walk
    line: LineSlot  # this leg needs; NONE for any
    next_leg: LegSlot
    patience: Int  # per wait; NONE if endless
    abandon_after: Int  # the same, from their preferences
    transfer_ticks: Int  # 0 for the car's own
    tags: TagLinkSlot
    phase: Code
    direction: Code  # UP or DOWN, on this leg
    has_access_list: Flag
    barred: Flag  # from where this leg ends
    stranded: Flag  # no car in service can take them
    abandons_on_full: Flag
    gave_up: Flag
    disabled: Flag


@record
class Leg:
    """Part of a route. Rows never change, so riders share them."""

    to: StopSlot
    group: GroupSlot  # NONE for a walk
    line: LineSlot  # NONE for any
    next: LegSlot


@record
class Arrival:
    """A row of the traffic table."""

    tick: Long
    weight: Float
    origin: StopSlot
    destination: StopSlot
    patience: Int
    transfer_ticks: Int
    first_leg: Leg


@record
class Recent:
    """A rider who reached a landing lately."""

    tick: Long
    group: GroupSlot
    origin: StopSlot
    destination: StopSlot
    to_lobby: Flag


@record
class Sample:
    """A boarding or a delivery, on its way to the percentiles and the throughput."""

    tick: Long
    wait: Long  # NONE for a delivery


@record
class Tag:
    spawned: Long
    boarded: Long
    delivered: Long
    abandoned: Long
    wait: Long
    longest_wait: Long


@record
class TagLink:
    """An item in a list of tags. Rows never change, so entities share them."""

    tag: TagSlot
    next: TagLinkSlot


@record
class EventRow:
    """An event's fields: ids and integers in `a` to `c`, reals in `x` to `z`, in class order."""

    kind: Long
    tick: Long
    a: Long
    b: Long
    c: Long
    x: Float
    y: Float
    z: Float


@record
class Pair:
    """A stop that a car could usefully be given."""

    cost: Float  # inf rules it out
    car: CarSlot
    stop: StopSlot
    call: Int  # its place among the open calls, which one car each may take; or NONE
    duty: Flag  # the car has a rider for it, or is already answering it
    here: Flag  # the car stands there, and would open


@record
class Node:
    """The assignment solver's notes on the row and the column with this index."""

    row_price: Float
    column_price: Float
    distance: Float
    column: Int  # matched to the row
    row: Int  # matched to the column
    reached_from: Int
    settled: Flag

"""`simulate`: its figures, its files and its command."""

import csv
import json
import os
from collections import Counter

import numpy as np
import pytest

from elevator_agents import evaluate, simulate
from elevator_agents.cli import main
from elevator_engine import InvalidConfig
from elevator_engine.events import DoorOpened, RiderBoarded
from elevator_env import load_scenario, load_scenarios

HUT = """
[building]
labels = ["G", "=1+1", "Café"]
lobby = "G"
floor_height = 4.0
[cars]
count = 1
speed = 1.0
acceleration = 1.0
door_time = 2.0
door_hold = 3.0
transfer_time = 1.0
[traffic]
pattern = "lunch"
per_hour = 100
"""


@pytest.fixture
def hut(tmp_path):
    """Makes a three-floor building with these riders."""

    def make(*rows):
        (tmp_path / "hut.toml").write_text(HUT, "utf-8")
        (tmp_path / "list.csv").write_text("\n".join(["time,from,to", *rows]), "utf-8")
        return load_scenarios(tmp_path / "hut.toml", passengers=tmp_path / "list.csv")

    return make


def test_times_follow_from_the_flight_and_the_doors(hut):
    # 8 m at 1 m/s and 1 m/s² take 9 s. The doors take 2 s each way, and stay open for 3 s.
    riders = simulate(hut("0,Café,G", "10,Café,G")).riders
    assert riders.wait_to_doors == pytest.approx([9, 0], abs=0.5)
    assert riders.wait_to_boarding == pytest.approx([11, 2], abs=0.5)
    assert riders.transit == pytest.approx([16, 15], abs=0.5)
    assert riders.time_to_destination == pytest.approx([25, 15], abs=0.5)
    assert riders.journey == pytest.approx([27, 18], abs=0.5)


@pytest.mark.parametrize("name", ["office-lunch", "sky-lobby"])
def test_it_meets_the_riders_of_evaluate_and_agrees_with_it(name):
    study, (row,) = simulate(name, "look", seed=3), evaluate(name, "look", 1, seed=3)
    figures = study.figures()
    assert figures["riders"] == figures["delivered"] == row["riders"]
    assert figures["journey"]["mean"] == pytest.approx(row["journey_time"])
    assert figures["wait_to_boarding"]["mean"] == pytest.approx(row["wait_time"])
    assert figures["wait_to_boarding"]["p95"] == pytest.approx(row["p95_wait_time"])
    assert study.episodes[0]["distance"] == row["distance"]


def test_the_events_alone_give_the_same_waits_on_journeys_of_several_rides(tmp_path):
    study = simulate("sky-lobby", events=tmp_path / "events.jsonl")
    first, *events = map(json.loads, (tmp_path / "events.jsonl").read_text().splitlines())
    assert (first["event"], first["format_version"]) == ("episode_started", 1)
    opening, since, waits, rides = {}, {}, Counter(), Counter()
    for event in events:
        if event["event"] == "elevator_arrived":
            opening[event["elevator"]] = event["time"]
        elif event["event"] in ("rider_spawned", "rider_exited"):
            since[event["rider"]] = event["time"] + 0.1 * (event["event"] == "rider_exited")
        elif event["event"] == "rider_boarded":
            waits[event["rider"]] += max(opening[event["elevator"]] - since[event["rider"]], 0)
            rides[event["rider"]] += 1
    assert max(rides.values()) == 3
    assert study.riders.wait_to_doors == pytest.approx([waits[n] for n in range(len(rides))])
    assert "Sky lobby" in {event.get("at_stop") for event in events}
    assert max(v for event in events for v in event.values() if type(v) is int) < 10**6
    assert study.as_json() == simulate("sky-lobby").as_json()


def test_periods_share_out_the_riders():
    study = simulate("office-lunch", episodes=2)
    periods, riders = study.periods(), study.riders
    assert sum(one["riders"] for one in periods) == len(riders.time)
    assert sum(one["deliveries"] for one in periods) == len(riders.time)
    waits = riders.wait_to_doors[(riders.time >= 600) & (riders.time < 900)]
    assert periods[2]["start"] == 600
    assert periods[2]["wait_to_doors"]["max"] == waits.max()
    assert periods[2]["wait_to_doors"]["share_over_60_s"] == (waits > 60).mean()
    assert study.figures(1)["riders"] == study.episodes[1]["riders"]


def test_a_passenger_list_keeps_its_clock_and_its_days_are_laid_over_one_another(hut):
    study = simulate(hut("2024-03-04 08:31:00,G,Café", "2024-03-05 08:32:00,Café,G"))
    assert study.riders.time.tolist() == [30_660, 86_400 + 30_720]
    assert [(one["start"], one["riders"]) for one in study.periods()] == [(30_600, 2)]
    assert "8:30" in repr(study)


def test_whoever_gives_up_has_waited_for_their_patience():
    riders = simulate("office-outage", episodes=2).riders
    left = riders.outcome == "gave up"
    assert left.any()
    assert ((riders.wait_to_doors[left] >= 90) & (riders.wait_to_doors[left] <= 240.1)).all()
    assert np.isnan(riders.journey[left]).all()


def test_an_overloaded_building_is_a_result():
    study = simulate(load_scenario("small-up-peak").scaled(30))
    figures = study.figures()
    assert figures["unfinished"] == study.episodes[0]["unserved"] > 1000
    assert figures["wait_to_doors"]["max"] > 1800
    assert "did not cope" in repr(study)
    json.dumps(study.as_json(), allow_nan=False)


def test_an_empty_building_is_a_result(tmp_path):
    study = simulate(load_scenario("small-lunch").scaled(0), riders=tmp_path / "riders.csv")
    assert study.figures()["wait_to_doors"]["mean"] is None
    assert "0 of 0" in repr(study)
    assert len((tmp_path / "riders.csv").read_text().splitlines()) == 1


def test_names_stay_text_in_the_riders_file(hut, tmp_path):
    simulate(hut("5,=1+1,Café"), riders=tmp_path / "riders.csv")
    (row,) = csv.DictReader((tmp_path / "riders.csv").read_text("utf-8-sig").splitlines())
    assert (row["origin"], row["destination"], row["time"]) == ("'=1+1", "Café", "5.0")
    assert float(row["exit_time"]) == pytest.approx(5 + float(row["journey"]))


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_output_can_go_down_a_pipe(hut):
    read, write = os.pipe()
    simulate(hut("5,G,Café"), riders=f"/dev/fd/{write}")
    os.close(write)
    with os.fdopen(read, "rb") as pipe:
        assert b"delivered" in pipe.read()


def test_one_file_cannot_be_both_outputs(tmp_path):
    with pytest.raises(InvalidConfig, match="a file each"):
        simulate("small-lunch", riders=tmp_path / "out", events=tmp_path / "out")


def test_draining_only_some_events_keeps_their_order():
    sim = load_scenario("office-lunch").simulation(seed=0)
    sim.run(500)
    sim.pending_events()
    sim.run(5000)
    wanted = [e for e in sim.clone().drain_events() if isinstance(e, RiderBoarded | DoorOpened)]
    assert sim.events.drain_only(RiderBoarded, DoorOpened) == wanted
    assert sim.drain_events() == []


def test_the_command_prints_tables_or_json(capsys):
    assert main(["simulate", "small-lunch", "-s", "look"]) == 0
    assert "the doors begin to open" in capsys.readouterr().out
    assert main(["simulate", "small-lunch", "-s", "look", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == simulate("small-lunch", "look").as_json()


def test_the_command_never_overwrites_its_passenger_list(hut, tmp_path, capsys):
    hut("5,G,Café")
    building, passengers = str(tmp_path / "hut.toml"), tmp_path / "list.csv"
    before = passengers.read_bytes()
    assert main(["simulate", building, f"--passengers={passengers}", f"--riders={passengers}"])
    assert "is an input" in capsys.readouterr().err
    assert passengers.read_bytes() == before

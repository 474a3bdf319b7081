"""The render modes, and pictures of plain simulations."""

import copy
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from elevator_engine import ElevatorConfig, InvalidConfig, SimulationBuilder
from elevator_env import ElevatorDecisionEnv, ElevatorDispatchVectorEnv, load_scenario
from elevator_env.rendering import modes, picture, render_image, render_text, screen
from elevator_env.scenarios import RandomBuildings

IDS = "ElevatorDispatch-v0", "ElevatorDecision-v0"


@pytest.fixture(autouse=True)
def no_window(monkeypatch):
    monkeypatch.setattr(screen, "open_screen", screen.Terminal)


def building(floors=3, cars=1, names=None):
    builder = SimulationBuilder().ticks_per_second(10).control("collective")
    for floor in range(floors):
        builder.stop(floor, names[floor] if names else f"F{floor}", 4.0 * floor)
    for _ in range(cars):
        builder.elevator(
            ElevatorConfig(
                starting_stop=0, weight_capacity=800, door_transition_ticks=10, door_open_ticks=30
            )
        )
    return builder.build()


def where(frame, colour):
    """The rows and the columns of the pixels in this colour."""
    return (frame == colour).all(axis=2).nonzero()


def test_text_shows_queues_by_direction_and_the_car_at_its_floor():
    sim = building()
    for origin, destination in (1, 2), (1, 2), (1, 0):
        sim.spawn_rider_by_stop_id(origin, destination, 75.0)
    assert render_text(sim, "Hut").splitlines() == [
        "Hut  0:00:00",
        "waiting 3, delivered 0, mean wait 0.0 s, mean journey 0.0 s",
        "F2      |   .  |",
        "F1    2^|   .  |1v",
        "F0      | [ 0 ]|",
    ]


def test_text_shows_doors_load_lamp_and_button():
    sim = building()
    sim.spawn_rider_by_stop_id(0, 2, 75.0)
    sim.run(20)
    assert render_text(sim).splitlines()[2:] == [
        "F2      |   o  |",
        "F1      |   .  |",
        "F0      | ] 1^[|",
    ]


def test_names_cannot_steer_the_terminal():
    text = render_text(building(names=["\x1b[2Ja", "b\nc", "地下"]), "\x07")
    assert text.replace("\n", "").isprintable()
    assert len(text.splitlines()) == 5


def test_doors_open_gradually_and_the_gauge_follows_the_load():
    sim = building()
    sim.spawn_rider_by_stop_id(0, 2, 200.0)
    cabin = []
    for _ in range(3):
        cabin.append(len(where(render_image(sim), picture.CABIN)[0]))
        sim.run(5)
    assert 0 == cabin[0] < cabin[1] < cabin[2]
    quarter = len(where(render_image(sim), picture.LOAD)[0])
    sim.spawn_rider_by_stop_id(0, 2, 200.0)
    sim.run(5)
    assert len(where(render_image(sim), picture.LOAD)[0]) == pytest.approx(2 * quarter, rel=0.1)


@pytest.mark.parametrize("floors", [3, 12, 100])
def test_a_car_climbs_the_picture_as_it_climbs_the_building(floors):
    sim = building(floors)
    start = where(render_image(sim), picture.DOOR)[0].mean()
    sim.spawn_rider_by_stop_id(0, floors - 1, 75.0)
    sim.run(5000)
    end = where(render_image(sim), picture.DOOR)[0].mean()
    assert (start - end) / (floors - 1) >= 10


def test_long_waits_and_cars_out_of_service_are_marked():
    sim = building(cars=2)
    assert not len(where(render_image(sim), picture.CLOSED_SHAFT)[0])
    sim.schedule_service_mode(0, sim.elevators[1], "out_of_service")
    sim.run(1)
    assert len(where(render_image(sim), picture.CLOSED_SHAFT)[0])
    assert "[ 0X]" in render_text(sim)

    crowded = building(floors=12)
    for _ in range(60):
        crowded.spawn_rider_by_stop_id(11, 0, 600.0)
    crowded.run(590)
    assert not len(where(render_image(crowded), picture.ALARM)[0])
    crowded.run(20)
    assert len(where(render_image(crowded), picture.ALARM)[0])


@pytest.mark.parametrize("floors, cars", [(2, 1), (600, 2), (5, 200)])
def test_any_building_fits_any_size(floors, cars):
    sim = building(floors, cars)
    sim.spawn_rider_by_stop_id(1, 0, 75.0)
    sim.run(30)
    assert render_image(sim, (200, 201)).shape == (201, 200, 3)
    with pytest.raises(InvalidConfig, match="size"):
        render_image(sim, (10**6, 10**6))


def test_edits_to_the_building_show():
    sim = building(4, cars=2)
    sim.remove_stop(sim.stops[2])
    sim.remove_elevator(sim.elevators[0])
    assert [line[:2] for line in render_text(sim).splitlines()[2:]] == ["F3", "F1", "F0"]
    sim.remove_elevator(sim.elevators[0])
    assert not len(where(render_image(sim), picture.DOOR)[0])


def test_every_bank_is_named():
    text = render_text(load_scenario("sky-lobby").empty_simulation())
    assert text.splitlines()[-1].split() == ["low", "shuttle", "high"]
    assert text.count("[ 0") == 10


@pytest.mark.parametrize("scenario", [["small-lunch", "sky-lobby"], RandomBuildings()])
def test_frames_keep_their_size_when_buildings_vary(scenario):
    env = ElevatorDecisionEnv(scenario, "rgb_array")
    shapes, floors = set(), set()
    for seed in range(6):
        env.reset(seed=seed)
        shapes.add(env.render().shape)
        floors.add(len(env.sim.stops))
    assert len(floors) > 1
    assert len(shapes) == 1
    assert all(side % 2 == 0 for side in shapes.pop()[:2])


@pytest.mark.parametrize("env_id", IDS)
def test_gymnasium_accepts_every_mode_without_a_warning(env_id):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(env_id, scenario="small-lunch", render_mode="human").unwrapped)


@pytest.mark.parametrize("mode", ["rgb_array", "ansi"])
def test_a_vector_environment_draws_what_single_ones_do(mode):
    options = {"scenario": "office-lunch", "render_mode": mode}
    envs, env = gym.make_vec(IDS[1], 2, **options), gym.make(IDS[1], **options)
    envs.reset(seed=3)
    env.reset(seed=4)
    for _ in range(20):
        envs.step(envs.action_of("etd"))
        env.step(env.unwrapped.action_of("etd"))
    first, second = envs.render()
    assert np.array_equal(second, env.render())
    assert not np.array_equal(first, second)


def test_one_frame_per_step_plays_in_real_time():
    assert gym.make(IDS[0]).metadata["render_fps"] == 10
    assert gym.make(IDS[0], ticks_per_step=5).metadata["render_fps"] == 2
    assert gym.make_vec(IDS[0], 2, ticks_per_step=20).metadata["render_fps"] == 0.5


@pytest.mark.parametrize("kind", [ElevatorDecisionEnv, ElevatorDispatchVectorEnv])
def test_an_unknown_mode_is_an_error(kind):
    with pytest.raises(InvalidConfig, match="render_mode"):
        kind(render_mode="rgb")


class Stage:
    """Both the screen and the clock of the `human` mode."""

    watched = True

    def __init__(self):
        self.now, self.frames = 1000.0, 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def show(self, scenes, size):
        self.frames += 1


def test_human_mode_keeps_an_even_pace_and_changes_nothing(monkeypatch):
    stage = Stage()
    monkeypatch.setattr(screen, "open_screen", lambda: stage)
    monkeypatch.setattr(modes, "time", stage)
    shown, plain = (ElevatorDecisionEnv("office-lunch", mode) for mode in ("human", None))
    shown.reset(seed=0)
    plain.reset(seed=0)
    began = stage.now, shown.sim.current_tick
    for _ in range(40):
        action = plain.action_of("etd")
        assert np.array_equal(shown.step(action)[0], plain.step(action)[0])
    wall = stage.now - began[0]
    assert wall == pytest.approx((shown.sim.current_tick - began[1]) / 10 / 5, rel=0.05)
    assert stage.frames > 20 * wall

    frames = stage.frames
    shown.sim.clone().run(100)
    assert stage.frames == frames
    copy.deepcopy(shown).step(plain.action_of("etd"))
    assert shown.sim.current_tick == plain.sim.current_tick


def test_without_a_display_human_mode_prints(monkeypatch, capsys):
    monkeypatch.undo()
    tkinter = pytest.importorskip("tkinter")

    def no_display(**_):
        raise tkinter.TclError("no display")

    monkeypatch.setattr(tkinter, "Tk", no_display)
    env = ElevatorDecisionEnv("small-lunch", "human")
    env.reset(seed=0)
    assert env.render() is None
    assert capsys.readouterr().out.endswith(render_text(env.sim, "small-lunch") + "\n")

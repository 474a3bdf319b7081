"""`render`: the GIF and its command."""

import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

from elevator_agents import render
from elevator_agents.cli import main
from elevator_agents.seeds import evaluation_seeds
from elevator_engine import InvalidConfig
from elevator_env import load_scenario
from elevator_env.rendering import render_image


def frames(path):
    with Image.open(path) as gif:
        return [
            (np.array(frame.convert("RGB"), int), frame.info["duration"])
            for frame in ImageSequence.Iterator(gif)
        ]


def test_each_half_shows_its_controller_on_the_same_riders_at_an_even_pace(tmp_path):
    path, names = tmp_path / "film.gif", ["etd", "look"]
    film = render("office-lunch", path, names, start=600, seconds=12, speed=20, seed=2)
    shown = frames(path)
    assert [duration for _, duration in shown] == [100] * 6
    assert (film.frames, film.speed, film.bytes) == (6, 20, path.stat().st_size)
    for side, name in enumerate(names):
        sim = load_scenario("office-lunch").simulation(name, seed=evaluation_seeds(1, 2)[0])
        sim.run(6000)
        for frame, _ in shown:
            half = np.hsplit(frame, 2)[side]
            assert np.abs(half - render_image(sim, title=name))[:, :-1].max() < 80
            sim.run(20)


def test_an_agent_of_the_environment_can_be_shown(tmp_path):
    rng = np.random.default_rng(0)

    def wanderer(observation, mask):
        return rng.choice(np.flatnonzero(mask))

    film = render("small-lunch", tmp_path / "film.gif", [wanderer, "etd"], start=60, seconds=8)
    assert film.controllers == ["wanderer", "etd"]
    assert sum(duration for _, duration in frames(film.path)) == 1000


@pytest.mark.parametrize(
    "name, options, cause",
    [
        ("film.mp4", {}, ".gif"),
        ("film.gif", {"start": 10**6}, "is over"),
        ("film.gif", {"speed": 0}, "speed"),
        ("film.gif", {"seconds": float("nan")}, "seconds"),
        ("film.gif", {"seconds": 3600, "speed": 1}, "raise the speed"),
    ],
)
def test_bad_options_are_refused_and_write_nothing(tmp_path, name, options, cause):
    with pytest.raises(InvalidConfig, match=cause):
        render("office-lunch", tmp_path / name, ["etd", "look"], **options)
    assert not any(tmp_path.iterdir())


def test_the_command_adds_a_baseline_and_keeps_earlier_films(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in "small-lunch.gif", "small-lunch-2.gif":
        assert main(["render", "small-lunch", "-s", "look", "--seconds", "2", "--json"]) == 0
        film = json.loads(capsys.readouterr().out)
        assert (film["path"], film["controllers"]) == (name, ["etd", "look"])

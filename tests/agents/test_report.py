"""The HTML report."""

from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from elevator_agents import evaluate, write_report
from elevator_agents.report.details import chapters, details
from elevator_env import load_scenario, load_scenarios
from elevator_env.scenarios import RandomBuildings

AWKWARD = "<script>alert(1)</script>", "$x$ and $\\bad{$", "</svg><img src=x>", "地下 & 'B'"


class Page(HTMLParser):
    def __init__(self, result, folder):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        write_report(result, folder / "report.html")
        self.feed((folder / "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, text):
        self.texts.append(text)


def short(name):
    return load_scenario(name).replace(seconds=600)


@pytest.mark.filterwarnings("error")
def test_the_page_is_self_contained_and_users_text_stays_text(tmp_path):
    small = short("small-lunch")
    names = [*AWKWARD, "4", "5"]
    stops = [replace(stop, name=name) for stop, name in zip(small.config.stops, names, strict=True)]
    scenario = small.replace(name="<b>$title", config=replace(small.config, stops=stops))
    result = evaluate(scenario, {"<u>$a$": "etd", "_b": "look"}, 3)
    page = Page(result, tmp_path)
    assert page.tags.count("svg") == 4
    assert not {"script", "img", "b", "u", "link"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)
    assert {*AWKWARD, "<b>$title", "<u>$a$", "_b"} <= set(page.texts)
    assert f"{result.mean('_b').mean:.1f}" in page.texts


def test_the_charts_hold_the_riders_of_the_table():
    result = evaluate(short("sky-lobby"), "look", 2)
    (episodes,) = chapters(result).values()
    found = details(episodes, result.controllers)
    riders, paths = found.riders["look"], found.paths["look"]
    total = sum(row["riders"] * row["journey_time"] for row in result)
    assert riders.journey.sum() == pytest.approx(total)
    assert found.building.labels[np.bincount(riders.floor).argmax()] == "Lobby"
    assert paths.level.shape == (len(paths.time), 10)
    shuttle = paths.level[:, 4]
    assert [found.building.labels[int(end)] for end in (shuttle.min(), shuttle.max())] == [
        "Lobby",
        "Sky lobby",
    ]


def test_the_days_of_a_passenger_list_share_their_charts(tmp_path):
    rows = (f"2024-03-0{day} 08:3{minute}:00,0,{minute}" for day in (4, 5, 6) for minute in (1, 5))
    (tmp_path / "week.csv").write_text("\n".join(["time,from,to", *rows]))
    source = load_scenarios("small-lunch", passengers=tmp_path / "week.csv")
    page = Page(evaluate(source, ["etd", "look"]), tmp_path)
    assert page.tags.count("svg") == 4
    assert "8:35" in page.texts


def test_one_controller_and_episode_and_nobody_at_all(tmp_path):
    page = Page(evaluate(short("small-lunch").scaled(0), "etd", 1), tmp_path)
    assert "Nobody arrived." in page.texts


def test_buildings_that_vary(tmp_path):
    page = Page(evaluate(RandomBuildings(), "etd", 2), tmp_path)
    assert any("each building's lowest" in text for text in page.texts)

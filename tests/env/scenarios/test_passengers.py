import numpy as np
import pytest

from elevator_env.scenarios import ScenarioError, load_scenario, load_scenarios

HEADER = "time,origin,destination\n"


@pytest.fixture
def write(tmp_path):
    def write(text, name="riders.csv"):
        (tmp_path / name).write_text(text, "utf-8", newline="")
        return tmp_path / name

    return write


def table(scenario):
    arrivals = scenario.arrivals(np.random.default_rng())
    return [column.tolist() for column in vars(arrivals).values()][:5]


@pytest.mark.parametrize(
    "text",
    [
        "time,origin,destination,weight,patience\n5,0,3,72.5,120\n70.5,-1,2,,\n",
        "\ufeffLobby survey\r\n\r\nTo;From;Mass (kg);Note;Time;Patience [min]\r\n"
        '2,0;−1;;"a;\nb";08:01:10,5;\r\n;;;\r\n03;0;72,5;;8:00:05;2\r\n',
        "Date\tTime\tArrival floor\tDestination floor\tWeight\tPatience\n"
        "3/15/2024\t1:00:05 PM\t0\t3\t72.5\t120\n3/15/2024\t1:01:10.5 pm\t-1\t2\n",
        "timestamp, from_floor, to_floor, weight_kg, patience_s\n"
        "2024-03-15T08:00:05Z, 0, 3, 72.5, 120\n2024-03-15T09:01:10.5+01:00, -1, 2, 75, inf\n",
        "time,from,to,weight,patience\n"
        "14 Mar 2024 23:55:05,0,3,72.5,120\n14.03.2024 23:56:10.5,-1,2,,\n",
    ],
)
def test_spellings_give_the_same_riders(write, text):
    scenario = load_scenario(write(text))
    assert table(scenario) == [[50, 705], [0, -1], [3, 2], [72.5, 75], [1200, -1]]
    assert [stop.id for stop in scenario.config.stops] == [-1, 0, 1, 2, 3]
    assert (scenario.is_random, scenario.seconds) == (False, 71)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,0,1\n\n2,3,3", "line 4: origin and destination"),
        ("1,0,1\nnan,0,1", "line 3: time"),
        ("1,0,1\n8:00,0,1", "line 3: .*clock time"),
        ("1,0,99", "line 2: destination: unknown floor 99"),
        ("1,0", "line 2: destination"),
        ("1,5,0,1", "line 2: 4 cells"),
        ('1,0,1\n2,"0,1\n3,0,1', "line 3: check the quotes"),
        ('"1,200",0,1', "line 2: .*ambiguous"),
        ("8:61,0,1", "line 2: time"),
        ("30/02/2024 8:00,0,1", "line 2: .*not a date"),
        ("03/04/2024 8:00,0,1\n04/04/2024 8:00,0,1", "day-first or month-first"),
        ("13/04/2024 8:00,0,1\n04/14/2024 8:00,0,1", "line 3: .*not day-first"),
        ("45355.33339,0,1", "day numbers"),
        ("", "no passengers"),
    ],
)
def test_a_bad_row_is_named(write, rows, message):
    with pytest.raises(ScenarioError, match=f"riders.csv: .*{message}"):
        load_scenarios("office", passengers=write(HEADER + rows))


def test_a_long_list_is_cut_into_days_or_windows(write):
    path = write(HEADER + "04/03/2024 9:00,0,1\n03/03/2024 8:07,0,2\n03/03/2024 17:00,2,0\n")

    def cut(window):
        source = load_scenarios("small", passengers=path, window=window, dates="day-first")
        return [(s.name, s.seconds, table(s)[0]) for s in source.scenarios]

    assert cut(None) == [
        ("small-2024-03-03", 32_101, [1200, 321_000]),
        ("small-2024-03-04", 1, [0]),
    ]
    assert cut("2h")[:2] == [
        ("small-2024-03-03-0800", 7200, [4200]),
        ("small-2024-03-03-1600", 7200, [36_000]),
    ]
    assert cut("all") == [("small", 89_701, [1200, 321_000, 897_000])]


@pytest.mark.parametrize(("first", "second"), [("0", "1"), ("Friday", "Sat")])
def test_days_without_dates(write, first, second):
    path = write(f"Day,ArrivalTime,OriginFloor,to\n{second},7:00,0,2\n{first},9:00,0,1\n")
    days = load_scenarios(path).scenarios
    assert [(s.name, table(s)[2]) for s in days] == [("riders-day-1", [1]), ("riders-day-2", [2])]


def test_weights_in_other_units(write):
    text = "time,origin,destination,weight ({})\n0,0,1,200"
    assert table(load_scenario(write(text.format("lb"))))[3] == [pytest.approx(90.718474)]
    with pytest.raises(ScenarioError, match="weight: unknown unit 'stone'"):
        load_scenario(write(text.format("stone")))


def test_a_scenario_file_names_its_list_and_the_list_names_stops(write):
    write(HEADER + "0,lobby, Roof \n", "named.csv")
    building = 'building = { labels = ["Lobby", "Mid", "Roof"], basements = 0 }\ncars = {}\n'
    path = write(building + 'traffic = { passengers = "named.csv", weight = 80 }', "a.toml")
    assert table(load_scenario(path)) == [[0], [0], [2], [80], [-1]]
    other = write(HEADER + "1,mid,0\n")
    assert table(load_scenario(write(building, "b.toml"), passengers=other))[1:3] == [[1], [0]]


def test_an_overloaded_building_is_a_result(write):
    scenario = load_scenario(write(HEADER + "0,0,5\n" * 3000))
    sim = scenario.simulation(log_events=False)
    sim.run(scenario.cap_ticks)
    assert 0 < sim.metrics.total_delivered < sim.metrics.total_spawned == 3000

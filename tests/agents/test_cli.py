import json
import subprocess
import sys

import pytest

from elevator_agents.cli import app, main
from elevator_env import load_scenario
from elevator_env.scenarios import scenario_names

COMMANDS = [command.callback.__name__ for command in app.registered_commands]
OWN = """
from elevator_engine import DispatchStrategy

class Near(DispatchStrategy):
    def rank(self, ctx):
        return abs(ctx.car_position - ctx.stop_position)

class Faulty(DispatchStrategy):
    def rank(self, ctx):
        return 1 / 0
"""


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "own_rules.py").write_text(OWN)
    yield
    sys.modules.pop("own_rules", None)


@pytest.fixture
def run(capsys):
    def run(line):
        assert main(line.split()) == 0, capsys.readouterr().err
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in line else out

    return run


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from elevator_agents.cli import main\n"
        f"assert not any(main([command, '--help']) for command in {COMMANDS})\n"
        "assert not {'numpy', 'numba', 'torch', 'gymnasium'} & sys.modules.keys()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("--json") >= len(COMMANDS)


def test_evaluate_needs_no_torch():
    script = (
        "import sys; sys.modules['torch'] = None; from elevator_agents.cli import main\n"
        "sys.exit(main(['evaluate', 'small-lunch', '-n', '1']))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "route_etd" in done.stdout


def test_own_strategies_meet_the_built_ins_unless_some_are_named(run):
    def names(options):
        result = run(f"evaluate small-lunch -n 1 --json {options}")
        return {row["controller"] for row in result["overall"]}

    assert names("-s own_rules:Near") > {"Near", "etd", "conventional"}
    assert "lookahead" not in names("")
    assert names("-s own_rules.py:Near -s etd -s 0=look") == {"Near", "etd", "0=look"}


def test_the_table_has_every_pattern_and_the_overall_means(run):
    table = run("evaluate small -n 2 -s etd -s scan --csv out/rows.csv")
    best = run("evaluate small -n 2 -s etd -s scan --json")["overall"][0]
    assert all(f"small-{pattern}\n" in table for pattern in ("up-peak", "lunch"))
    assert f"{best['journey_time']:.1f}" in table.partition("Mean over 4 scenarios, 8 episodes")[2]


def test_part_picks_days_of_a_passenger_list(run, tmp_path):
    rows = [f"2024-03-0{day} 08:00,0,3" for day in range(1, 6)]
    (tmp_path / "week.csv").write_text("\n".join(["time,origin,destination", *rows]))
    result = run("evaluate small-lunch --passengers week.csv --part 4.. -s etd --json")
    assert [name[-10:] for name in result["scenarios"]] == ["2024-03-04", "2024-03-05"]


def test_a_printed_scenario_loads_as_itself(run, tmp_path):
    assert [row["name"] for row in run("scenarios --json")] == scenario_names()
    (tmp_path / "mine.toml").write_text(run("scenarios sky-lobby"))
    (tmp_path / "mine.json").write_text(json.dumps(run("scenarios sky-lobby --json")))
    for file in "mine.toml", "mine.json":
        assert load_scenario(file).config == load_scenario("sky-lobby").config
    assert run("scenarios mine.toml --json")[0]["cars"] == 10


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate", "SCENARIO"),
        ("evalute office", "evaluate"),
        ("evaluate ofice", "did you mean 'office'"),
        ("evaluate missing.toml", "missing.toml"),
        ("evaluate small -n 0", "--episodes"),
        ("evaluate small -p nowhere", "nowhere"),
        ("evaluate small --part 9", "within 1..4"),
        ("evaluate small -s no_such_rules:Near", "no_such_rules"),
        ("evaluate small -s own_rules:Naer", "did you mean 'Near'"),
        ("evaluate small -s own_rules.py", "name the class"),
        ("evaluate small -s own_rules:Faulty", "own_rules.py, line 10: ZeroDivisionError"),
        ("evaluate small -n 1 -s etd --csv own_rules.py/rows.csv", "own_rules.py"),
        ("evaluate own_rules.py --csv ./own_rules.py", "overwritten"),
        ("benchmark small --rows runs/benchmark/results.csv", "overwritten"),
        ("benchmark small -a pop", "pop"),
        ("benchmark small --minutes nan", "minutes"),
    ],
)
def test_an_error_is_one_line(line, cause, capsys):
    assert main(line.split()) != 0
    errors = [row for row in capsys.readouterr().err.splitlines() if "compiling" not in row]
    assert len(errors) == 1
    assert cause in errors[0]


def test_a_missing_extra_gives_the_install_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["benchmark", "small-lunch", "-a", "etd", "--cluster", "127.0.0.1:8786"]) == 1
    assert 'pip install ".[cluster]"' in capsys.readouterr().err

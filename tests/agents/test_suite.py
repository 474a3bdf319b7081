import csv
import json
import sys
from statistics import fmean

import gymnasium as gym
import numpy as np
import pytest

from elevator_agents import evaluate
from elevator_agents.suite import Results, Run, benchmark, jobs, running, score
from elevator_agents.suite.protocol import BASELINE, EPISODES, baseline_times
from elevator_agents.suite.rows import read_runs
from elevator_engine import SimError
from elevator_env.registration import env_id
from elevator_env.scenarios import scenario_names
from tests.suite_pins import IDS, PINS_FILE, trace

CHANGED = "results changed: raise it in registration.VERSIONS and run python -m tests.suite_pins"
PINS = json.loads(PINS_FILE.read_text())["pins"]


@pytest.mark.parametrize("name", IDS)
def test_an_id_keeps_its_results(name):
    assert trace(name) == pytest.approx(PINS[name], rel=1e-6), CHANGED


@pytest.mark.parametrize("scenario", scenario_names())
def test_the_baseline_keeps_its_results(scenario):
    times = evaluate(scenario, [BASELINE], 2).values(BASELINE)
    assert times == pytest.approx(baseline_times(scenario)[:2]), CHANGED


def test_an_id_names_its_scenario_in_vectors_too():
    envs = gym.make_vec("elevator_env:" + env_id("dispatch", "tower-lunch"), 2)
    assert [scenario.name for scenario in envs.scenarios] == ["tower-lunch"] * 2


def scoring(value, scenario, seed, algorithm="mine"):
    time = fmean(baseline_times(scenario)) / value
    return Run(algorithm=algorithm, scenario=scenario, seed=seed, journey_time=time)


def test_the_iqm_drops_a_quarter_at_each_end():
    values = {"small-lunch": [0.1, 0.8, 0.9, 1.0], "office-lunch": [1.1, 0.2, 1.2, 9.0]}
    runs = [scoring(v, name, seed) for name, own in values.items() for seed, v in enumerate(own)]
    [standing] = Results(runs, list(values)).standings
    assert standing.iqm == pytest.approx(0.95)
    assert standing.low < 0.95 < standing.high
    assert Results(runs[1:], list(values)).standings[0].iqm is None


def test_the_bootstrap_agrees_with_scipys():
    from scipy import stats

    values = np.random.default_rng(0).normal([[0.9], [1.1]], 0.1, (2, 12))
    names = ["small-lunch", "office-lunch"]
    runs = [scoring(v, names[n], seed) for n in (0, 1) for seed, v in enumerate(values[n])]
    [standing] = Results(runs, names).standings

    def iqm(*samples, axis):
        return stats.trim_mean(np.concatenate(samples, axis), 0.25, axis)

    expected = stats.bootstrap(tuple(values), iqm, method="percentile", rng=0).confidence_interval
    assert (standing.low, standing.high) == pytest.approx(expected, abs=0.006)


def test_a_restart_runs_only_what_is_missing_or_changed(tmp_path, monkeypatch):
    first = benchmark("small-lunch", [BASELINE], out=tmp_path)
    assert first.runs[0].score == pytest.approx(1.0)
    ran = []
    monkeypatch.setattr(
        running, "run_job", lambda job: ran.append(job.algorithm) or jobs.run_job(job)
    )
    monkeypatch.setattr(sys, "path", [*sys.path])
    file = tmp_path / "edited_rule.py"
    for rule in "Look", "Look", "Scan":
        file.write_text(
            f"from elevator_engine import {rule}Dispatch\ndef make(): return {rule}Dispatch()"
        )
        sys.modules.pop("edited_rule", None)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        results = benchmark("small-lunch", [BASELINE, f"{file}:make"], out=tmp_path)
    assert ran == ["make", "make"]
    assert results.runs[0] == first.runs[0]
    assert results.runs[1].journey_time == score("scan", "small-lunch").journey_time


def test_written_results_are_tidy_and_read_back(tmp_path):
    own = score("look", "small-lunch", algorithm="mine", seed=4)
    results = benchmark("small-lunch", ["etd"], out=tmp_path, rows=[own])
    assert read_runs([tmp_path / "results.json"]) == results.runs
    assert [run.score for run in read_runs([tmp_path / "results.csv"])] == [
        r.score for r in results.runs
    ]
    with (tmp_path / "results.csv").open(newline="") as file:
        row = list(csv.DictReader(file))[1]
    assert (row["seed"], row["scenario_version"], row["episodes"]) == ("4", "0", str(EPISODES))
    assert row["numpy_version"] == np.__version__


def test_rows_as_a_spreadsheet_saves_them(tmp_path):
    text = "\ufeffMy results\r\n\r\nAlgorithm;Scenario;Seed;Journey time (s);Note\r\n"
    text += "sac;Small_Lunch;1;31,5;x\r\n;;;;\r\nSAC;small-lunch;2;30;"
    (tmp_path / "rows.csv").write_text(text, "utf-8", newline="")
    run, second = read_runs([tmp_path / "rows.csv"])
    assert second.algorithm == "sac"
    assert (run.algorithm, run.scenario, run.seed, run.journey_time) == (
        "sac",
        "small-lunch",
        1,
        31.5,
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,small-lnch,0,30,", "line 3.*did you mean 'small-lunch'"),
        ("a,small-lunch,1,0,", "line 3: journey_time"),
        ("a,small-lunch,1,,", "line 3: journey_time is missing"),
        ("a,small-lunch,1,30,99", "line 3.*version"),
        ("a,small-lunch,0,31,", "twice"),
    ],
)
def test_a_bad_row_is_named(row, message, tmp_path):
    header = "algorithm,scenario,seed,journey_time,scenario_version\na,small-lunch,0,30,\n"
    (tmp_path / "rows.csv").write_text(header + row)
    with pytest.raises(SimError, match=message):
        benchmark("small-lunch", [], out=tmp_path / "out", rows=[tmp_path / "rows.csv"])
    assert not (tmp_path / "out").exists()


def test_a_stock_model_is_scored_as_evaluate_would():
    class Model:
        def predict(self, observation, deterministic):
            return (observation.sum(axis=-1) * 7).astype(int) % 6, None

    batch = jobs._play(Model(), env_id("decision", "small-lunch"))
    rows = evaluate("small-lunch", [Model()], 2)
    assert [row["journey_time"] for row in rows] == [one["journey_time"] for one in batch[:2]]


def test_a_cluster_and_local_processes_give_the_same_results(tmp_path):
    pytest.importorskip("stable_baselines3")
    distributed = pytest.importorskip("distributed")
    plan = {"scenarios": "small-lunch", "algorithms": ["etd", "a2c"], "seeds": 2, "steps": 100}
    local = benchmark(**plan, out=tmp_path / "local", workers=2)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    ) as cluster:
        remote = benchmark(**plan, out=tmp_path / "remote", cluster=cluster.scheduler_address)
    assert remote.runs == local.runs
    assert local.runs[1].journey_time != local.runs[2].journey_time

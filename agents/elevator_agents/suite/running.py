"""Plans the jobs, and runs those that are not done."""

import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import asdict, replace
from importlib.metadata import version
from multiprocessing import get_context
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from elevator_agents.controllers import default_controllers, strategy_controller
from elevator_agents.evaluation.episode import distinct
from elevator_agents.files import write_json
from elevator_agents.suite.jobs import LEARNERS, Job, run_job
from elevator_agents.suite.protocol import FORMAT_VERSION, Run, current_version, suite_name
from elevator_agents.suite.results import RESULT_FILES, Results
from elevator_agents.suite.rows import check_distinct, read_runs
from elevator_agents.terminal import progress_bar
from elevator_engine import InvalidConfig
from elevator_engine.config import Positive, PositiveTicks, Tick, validated
from elevator_env import load_scenarios
from elevator_env.scenarios import scenario_names
from elevator_env.scenarios.builtin import RIDERS_PER_HOUR
from elevator_env.threads import available_cores

DEFAULT_STEPS = 100_000
MAX_SEEDS = 1000


def benchmark(
    scenarios: str | Sequence[str] | None = None,
    algorithms: str | Sequence[str] | None = None,
    seeds: int = 3,
    *,
    out: str | PathLike[str] = "runs/benchmark",
    steps: int | None = None,
    minutes: float | None = None,
    rows: Iterable[Run | Mapping[str, Any] | str | PathLike[str]] = (),
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> Results:
    """Train and score algorithms × scenarios × seeds. Jobs that `out` already holds are skipped.

    Args:
        scenarios: Built-in names; by default all.
        algorithms: "train", "ppo", "a2c" and "dqn" are trained on each scenario with each seed.
            Any other text names a controller, as for `evaluate`, which is scored once. "defaults",
            the default, is the quick built-in strategies and the pretrained policy.
        steps: The budget of each training run, as is `minutes`. By default 100,000 steps.
        rows: Results of your own algorithms, or CSV or JSON files of them.
        workers: Local processes for training; by default one for each core. They are spawned, so
            a script must call this under `if __name__ == "__main__":`.
        cluster: The address of a Dask scheduler that runs the jobs instead.
    """
    names = _suite_names(scenarios)
    seeds = validated(Annotated[PositiveTicks, Field(le=MAX_SEEDS)], seeds, "seeds")
    minutes = validated(Positive | None, minutes, "minutes")
    steps = validated(Annotated[Tick, Field(ge=1)] | None, steps, "steps")
    workers = validated(PositiveTicks | None, workers, "workers") or available_cores()
    jobs = _plan(names, algorithms, seeds, steps or (None if minutes else DEFAULT_STEPS), minutes)
    rows = [rows] if isinstance(rows, str | PathLike) else list(rows)
    for file in (Path(row) for row in rows if isinstance(row, str | PathLike)):
        if file.resolve() in (Path(out, name).resolve() for name in RESULT_FILES):
            raise InvalidConfig("rows", f"{file} would be overwritten; choose another folder")
    own = [run for run in read_runs(rows) if run.scenario in names]
    if rows and not own:
        raise InvalidConfig("rows", "none is for the scenarios that were chosen")
    if not jobs and not own:
        raise InvalidConfig("algorithms", "there are none to run")
    check_distinct([*own, *jobs])

    folder = Path(out, "jobs")
    folder.mkdir(parents=True, exist_ok=True)
    pending = [job for job in jobs if not (folder / job.file_name).exists()]
    with progress_bar("Benchmarking", len(jobs), progress) as advance:
        advance(len(jobs) - len(pending))
        for job, run in _run_all(pending, workers, cluster):
            saved = {"format_version": FORMAT_VERSION, "runs": [asdict(run)]}
            write_json(folder / job.file_name, saved)
            advance(1)
    results = Results([*read_runs(folder / job.file_name for job in jobs), *own], names)
    results.write(out)
    return results


def _suite_names(scenarios: str | Sequence[str] | None) -> list[str]:
    names: list[str] = []
    for text in [scenarios] if isinstance(scenarios, str) else scenarios or scenario_names():
        if text.lower() in RIDERS_PER_HOUR:
            names += [one.name for one in load_scenarios(text).scenarios]
        else:
            names.append(suite_name(text))
    return list(dict.fromkeys(names))


def _algorithms(algorithms: str | Sequence[str]) -> list[str]:
    given: list[str] = []
    for text in [algorithms] if isinstance(algorithms, str) else algorithms:
        if not isinstance(text, str):
            raise InvalidConfig("algorithms", f"expected names; pass score({text!r:.40}) in rows")
        if text == "defaults":
            given += [controller.name for controller in default_controllers([])]
        else:
            given.append(text.lower() if text.lower() in LEARNERS else text)
    return list(dict.fromkeys(given))


def _plan(
    scenarios: list[str],
    algorithms: str | Sequence[str] | None,
    seeds: int,
    steps: int | None,
    minutes: float | None,
) -> list[Job]:
    given = _algorithms("defaults" if algorithms is None else algorithms)
    controllers = {text: strategy_controller(text) for text in given if text not in LEARNERS}
    labels = distinct(controllers[text].name if text in controllers else text for text in given)
    jobs = []
    for text, label in zip(given, labels, strict=True):
        fingerprint = version("elevator-env")
        fingerprint += controllers[text].fingerprint() if text in controllers else ""
        for scenario in scenarios:
            job = Job(label, text, scenario, current_version(scenario), fingerprint)
            if job.learns:
                jobs += [replace(job, seed=n, steps=steps, minutes=minutes) for n in range(seeds)]
            else:
                jobs.append(job)
    return jobs


def _run_all(jobs: list[Job], workers: int, cluster: str | None) -> Iterator[tuple[Job, Run]]:
    """Yield results as they come. A job that fails does not cost the others theirs."""
    # Scoring a controller uses every core by itself, and takes less time than starting a process.
    away = [job for job in jobs if cluster or (job.learns and workers > 1)]
    if len(away) == 1 and not cluster:
        away = []
    for job in sorted(set(jobs) - set(away), key=lambda job: job.learns):
        yield job, run_job(job)
    if not away:
        return
    with _executor(min(workers, len(away)), cluster) as executor:
        futures = {executor.submit(run_job, job): job for job in away}
        for future in as_completed(futures):
            if not future.exception():
                yield futures[future], future.result()
        for future in futures:
            future.result()


@contextmanager
def _executor(workers: int, cluster: str | None) -> Iterator[Executor]:
    if cluster:
        from distributed import Client

        with Client(cluster, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            yield client.get_executor(pure=False)
        return
    # Left to Python, a worker would answer Ctrl-C by starting on its next job.
    stop_at_once = signal.SIGINT, signal.SIG_DFL
    pool = ProcessPoolExecutor(workers, get_context("spawn"), signal.signal, stop_at_once)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)

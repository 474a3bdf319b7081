"""Scores controllers on the twelve workloads recorded from elevator-core.

Run it from the repository's root, as `python -m benchmarks.quality [CONTROLLER ...]`.
"""

import argparse
import statistics
import time

from elevator_engine import DISPATCH_STRATEGIES, DispatchStrategy
from elevator_env.results import journeys
from tests.recorded import WORKLOADS, load, workload

PRETRAINED = {"pretrained": "full", "pretrained_buttons": "buttons"}


def strategy_named(name: str) -> DispatchStrategy:
    if name in PRETRAINED:
        from elevator_agents import PolicyDispatch

        return PolicyDispatch.pretrained(PRETRAINED[name])
    return DISPATCH_STRATEGIES[name]()


def score(name: str, recorded: str) -> tuple[float, float]:
    """Mean journey time as a ratio to the best recorded strategy's, and the CPU seconds taken."""
    recording = load("traffic", recorded)
    sim = workload(recorded, strategy_named(name), control="collective", log_events=False)
    start = time.process_time()
    while not sim.is_quiet and sim.current_tick < recording["ticks"]:
        sim.run(600)
    seconds = time.process_time() - start
    best = min(result["mean_journey_s"] for result in recording["results"].values())
    return float(journeys(sim, recording["ticks"]).journey.mean()) / best, seconds


def main() -> None:
    known = [*DISPATCH_STRATEGIES, *PRETRAINED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("controllers", nargs="*", help=f"from {', '.join(known)}")
    names = parser.parse_args().controllers or ["etd", "rsr", "conventional", "route_etd"]
    if unknown := [name for name in names if name not in known]:
        parser.error(f"unknown controller {unknown[0]!r}; choose from {', '.join(known)}")

    buildings = ["small", "office", "tower"]
    print("| Controller | Sees | All twelve | Small | Office | Tower | CPU per office hour |")
    print("|---|---|---:|---:|---:|---:|---:|")
    for name in names:
        # Loads the compiled code, so that it is not timed.
        workload(WORKLOADS[0], strategy_named(name), control="collective").run(600)
        scores = {recorded: score(name, recorded) for recorded in WORKLOADS}
        sets = [[s for w, s in scores.items() if w.startswith(b)] for b in ["", *buildings]]
        ratios = [f"{statistics.geometric_mean(ratio for ratio, _ in some):.3f}" for some in sets]
        cpu = statistics.mean(seconds for w, (_, seconds) in scores.items() if "office" in w)
        took = f"{cpu:.1f} s" if cpu >= 1 else f"{1000 * cpu:.1f} ms"
        sees = strategy_named(name).observe
        print("|", " | ".join([f"`{name}`", sees, *ratios, took]), "|", flush=True)


if __name__ == "__main__":
    main()

"""Prints the installed peers' steps per second. They need other library versions than we do, so
this script imports nothing of ours and runs in their interpreter.
"""

import json
import random
import time
from importlib.metadata import version
from importlib.util import find_spec

STEPS = 1000


def best_rate(step, actions):
    """`step` returns something that is true once riders are being carried."""
    times, carried = [], False
    for _ in range(5):
        start = time.process_time()
        for action in actions:
            carried |= bool(step(action))
        times.append(time.process_time() - start)
    assert carried, "nobody was carried"
    return len(actions) / min(times)


def liftsim():
    from metagym.liftsim.environment.env import LiftSim

    env = LiftSim()
    env.reset()
    cars, floors = env.attribute.ElevatorNumber, env.attribute.NumberOfFloor
    actions = [
        [n for _ in range(cars) for n in (random.randint(-1, floors), random.randint(-1, 1))]
        for _ in range(STEPS)
    ]
    rate = best_rate(
        lambda a: any(car.LoadWeight for car in env.step(a)[0].ElevatorStates), actions
    )
    return f"LiftSim (metagym {version('metagym')}), {floors} floors, {cars} cars", rate


def rddl():
    import pyRDDLGym
    from pyRDDLGym.core.policy import RandomAgent

    env = pyRDDLGym.make("Elevators", "1")
    agent = RandomAgent(env.action_space, env.max_allowed_actions, seed=0)
    env.reset(seed=0)

    def step(action):
        state, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
        return any(value for name, value in state.items() if "in-elevator" in name)

    rate = best_rate(step, [agent.sample_action() for _ in range(STEPS)])
    return f"pyRDDLGym {version('pyRDDLGym')}, `Elevators` instance 1", rate


if __name__ == "__main__":
    random.seed(0)
    peers = {"metagym": liftsim, "pyRDDLGym": rddl}
    print(json.dumps(dict(measure() for name, measure in peers.items() if find_spec(name))))

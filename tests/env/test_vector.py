"""The native vector environments, against Gymnasium's own and across threads and processes."""

import copy
import gc
import multiprocessing
import pickle
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from elevator_engine import InvalidConfig
from elevator_env import InvalidAction
from elevator_env.registration import env_id
from tests.env.playing import VIEWS, at_random, make, make_vec, short

MIXED = [
    short(name, seconds, overtime_seconds=seconds)
    for name, seconds in [("small-lunch", 4), ("office-outage", 7), ("sky-lobby", 9)]
]
each_view = pytest.mark.parametrize("view", VIEWS)


def present(info):
    """The values that an info's masks vouch for."""
    found = {}
    for key, values in info.items():
        if not key.startswith("_") and (mask := info[f"_{key}"]).any():
            chosen = present(values) if isinstance(values, dict) else np.stack(values[mask])
            found[key] = mask, chosen
    return found


def assert_alike(ours, theirs):
    assert data_equivalence(ours[:-1], theirs[:-1], exact=True)
    assert data_equivalence(present(ours[-1]), present(theirs[-1]), exact=True)


@each_view
@pytest.mark.parametrize("mode", AutoresetMode)
def test_mixed_buildings_play_as_under_sync_vector_env(view, mode):
    ours = make_vec(view, 4, MIXED, autoreset_mode=mode)
    theirs = SyncVectorEnv([lambda: make(view, MIXED)] * 4, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert_alike(ours.reset(seed=5), theirs.reset(seed=5))
    choose, endings, sizes = at_random(ours), 0, set()
    for step in range(500 if view == "dispatch" else 120):
        actions = choose()
        assert_alike(result := ours.step(actions), theirs.step(actions))
        assert np.array_equal(ours.action_masks(), result[4]["action_mask"])
        done = result[2] | result[3]
        endings, sizes = endings + done.sum(), sizes | {len(sim.stops) for sim in ours.sims}
        mask = done & (mode is AutoresetMode.DISABLED)
        mask[step % 4] |= step % 50 == 49
        if mask.any():
            seeds = [step, None, None, step]
            assert_alike(
                *(e.reset(seed=seeds, options={"reset_mask": mask}) for e in (ours, theirs))
            )
    assert endings > 4
    assert sizes == {6, 12, 32}


def rollout(view, threads=None, count=5, steps=150):
    envs = make_vec(view, count, MIXED, threads=threads)
    envs.reset(seed=0)
    choose = at_random(envs)
    return [envs.step(choose()) for _ in range(steps)]


@each_view
def test_the_thread_count_changes_nothing(view):
    for threads in (2, 3, 64):
        assert data_equivalence(rollout(view, threads), rollout(view, 1), exact=True)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_step_after_their_parent_has_used_threads(method):
    torch = pytest.importorskip("torch")
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    torch.ones(300, 300) @ torch.ones(300, 300)
    expected = rollout("decision", 2)
    torch.set_num_threads(threads)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert data_equivalence(pool.apply_async(rollout, ("decision", 2)).get(300), expected, True)
        assert pool.apply_async(default_threads).get(300) == 1


def default_threads():
    return make_vec("decision", 512).threads


def test_async_vector_env_takes_the_id():
    options = {"scenario": "small-lunch", "seconds": 20}
    theirs = gym.make_vec(env_id("decision"), 2, "async", **options)
    assert_alike(gym.make_vec(env_id("decision"), 2, **options).reset(seed=1), theirs.reset(seed=1))
    theirs.close()


@each_view
def test_gymnasiums_wrappers_count_episodes_through_a_partial_reset(view):
    envs = make_vec(view, 2, short(seconds=6, overtime_seconds=0))
    wrapped = gym.wrappers.vector.NormalizeObservation(envs)
    assert wrapped.reset(seed=0)[0].shape == (2, envs.layout.size)
    wrapped, choose = gym.wrappers.vector.RecordEpisodeStatistics(envs), at_random(envs)
    wrapped.reset(seed=0)
    rewards = [wrapped.step(choose())[1][1]]
    wrapped.reset(options={"reset_mask": np.array([True, False])})
    while not (result := wrapped.step(choose()))[4].get("_episode", [False] * 2)[1]:
        rewards.append(result[1][1])
    assert result[4]["episode"]["l"][1] == len(rewards) + 1
    assert result[4]["episode"]["r"][1] == pytest.approx(sum(rewards) + result[1][1])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_max_episode_steps_acts_as_gymnasiums_time_limit(mode):
    ours = make_vec("decision", 3, MIXED, max_episode_steps=7, autoreset_mode=mode)
    limited = [lambda: gym.wrappers.TimeLimit(make("decision", MIXED), 7)] * 3
    theirs = SyncVectorEnv(limited, autoreset_mode=mode)
    ours.reset(seed=0), theirs.reset(seed=0)
    for _ in range(40):
        assert data_equivalence(ours.step([1, 2, 3])[:4], theirs.step([1, 2, 3])[:4], exact=True)


def test_the_autoreset_mode_belongs_to_the_instance():
    first, second = make_vec("decision", 1, autoreset_mode="SameStep"), make_vec("decision", 1)
    assert first.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert second.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP


def test_without_autoreset_an_ended_world_must_be_reset():
    envs = make_vec("decision", 2, MIXED[0], autoreset_mode=AutoresetMode.DISABLED)
    envs.reset(seed=0)
    with pytest.raises(ResetNeeded):
        for _ in range(200):
            envs.step(envs.action_of("etd"))


def test_each_world_can_be_given_its_scenario():
    envs = make_vec("decision", 3, MIXED)
    observations, _ = envs.reset(seed=0, options={"scenario": MIXED})
    assert list(envs.scenarios) == MIXED
    parts = envs.layout.split(observations)
    assert parts.stops["present"].sum(axis=1).tolist() == [6, 12, 17]
    assert parts.cars["in_service"].sum(axis=1).tolist() == [2, 4, 4]


@each_view
def test_returned_arrays_are_the_callers_own(view):
    envs, kept = make_vec(view, 5, MIXED), []
    envs.reset(seed=0)
    choose = at_random(envs)
    for _ in range(150):
        kept.append(copy.deepcopy(result := envs.step(choose())))
        for array in (*result[:4], *result[4].values()):
            if isinstance(array, np.ndarray):
                array[:] = 0
    assert data_equivalence(kept, rollout(view), exact=True)


@each_view
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))])
def test_a_copy_continues_alike_and_apart(view, duplicate):
    envs = make_vec(view, 3, MIXED, threads=2)
    envs.reset(seed=0)
    envs.step(at_random(envs)())
    both = [(e, at_random(e)) for e in (envs, duplicate(envs))]
    first, second = ([e.step(choose()) for _ in range(200)] for e, choose in both)
    assert data_equivalence(first, second, exact=True)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda e: e.step([0, 12, 0]), InvalidAction, r"action\[1\] must be from 0 to 11"),
        (lambda e: e.step([0, 0]), InvalidAction, "shape"),
        (lambda e: e.reset(seed=[1, 2]), InvalidConfig, "3 seeds"),
        (lambda e: e.reset(seed=1.5), InvalidConfig, "seed"),
        (lambda e: e.reset(seed=[1, 2, -3]), gym.error.Error, "-3"),
        (lambda e: e.reset(options={"reset_mask": [0, 1, 0]}), InvalidConfig, "reset_mask"),
        (lambda e: e.reset(options={"reset_mask": [False] * 3}), InvalidConfig, "reset_mask"),
        (lambda e: e.reset(options={"scenario": ["small-lunch"]}), InvalidConfig, "scenario"),
        (
            lambda e: e.reset(seed=1, options={"scenario": [*MIXED[:2], "tower-lunch"]}),
            InvalidConfig,
            "tower-lunch has 24 stops",
        ),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, error, cause):
    envs, twin = (make_vec("decision", 3, MIXED[1]) for _ in range(2))
    envs.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(error, match=cause):
        call(envs)
    for _ in range(30):
        assert_alike(envs.step([1, 2, 3]), twin.step([1, 2, 3]))


@each_view
def test_a_hook_that_raises_loses_no_other_worlds_ending(view):
    envs = make_vec(view, 2, short(seconds=3, overtime_seconds=0))
    envs.reset(seed=0)
    raised = []

    def hook(world):
        if world.sim.current_tick == 29 and not raised:
            raised.append(True)
            raise KeyError("once")

    envs.sims[1].add_after_hook("movement", hook)
    ended = np.zeros(2, bool)
    for _ in range(40):
        try:
            ended |= np.logical_or(*envs.step(envs.action_of("etd"))[2:4])
        except KeyError:
            continue
    assert raised
    assert ended.all()


def test_memory_is_flat_over_many_episodes():
    envs = make_vec("decision", 8, MIXED, autoreset_mode=AutoresetMode.SAME_STEP)
    envs.reset(seed=0)
    choose = at_random(envs)

    def held_after(episodes):
        while episodes > 0:
            episodes -= np.logical_or(*envs.step(choose())[2:4]).sum()
        envs.reset(seed=0)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(300)
    tracemalloc.start()
    try:
        before = held_after(50)
        assert held_after(300) - before < 100_000
    finally:
        tracemalloc.stop()

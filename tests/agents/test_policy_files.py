import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from elevator_agents.policy import Policy, PolicyError
from tests.policies import make_policy


@pytest.fixture
def folder(tmp_path):
    make_policy().save(tmp_path)
    return tmp_path


def rewrite(folder, description=None, tensors=None):
    stored = json.loads((folder / "policy.json").read_text())
    (folder / "policy.json").write_text(json.dumps(stored | (description or {})))
    save_file(
        load_file(folder / "policy.safetensors") | (tensors or {}), folder / "policy.safetensors"
    )


def test_a_policy_loads_as_it_was_saved(folder):
    loaded, original = Policy.load(folder / "policy.json"), make_policy()
    assert loaded.description == original.description
    assert all(map(np.array_equal, loaded.weights, original.weights))


def test_features_are_matched_by_name_and_new_ones_get_no_weight(folder):
    original = make_policy()
    row, linear = original.weights.row, original.weights.linear
    names = list(original.description.features[:0:-1])
    rewrite(folder, {"features": names}, {"row": row[:0:-1].copy(), "linear": linear[:0:-1].copy()})
    loaded = Policy.load(folder).weights
    assert np.array_equal(loaded.row[1:], row[1:]) and not loaded.row[0].any()
    assert np.array_equal(loaded.linear[1:], linear[1:])


@pytest.mark.parametrize(
    ("description", "tensors", "cause"),
    [
        ({"format_version": 2}, None, "newer"),
        ({"control": "chaos"}, None, "control"),
        ({"view": "dispatch"}, None, "step_seconds"),
        ({"features": ["mood", *make_policy().description.features[1:]]}, None, "mood"),
        (None, {"hidden": np.zeros((3, 3), np.float32)}, "'hidden' have the shape"),
        (None, {"output": np.full(8, np.nan, np.float32)}, "finite"),
    ],
)
def test_an_inconsistent_policy_is_refused(folder, description, tensors, cause):
    rewrite(folder, description, tensors)
    with pytest.raises(PolicyError, match=cause):
        Policy.load(folder)


@pytest.mark.parametrize("name", ["policy.json", "policy.safetensors"])
def test_a_cut_or_missing_file_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(PolicyError, match="not a usable policy"):
        Policy.load(folder)
    (folder / name).unlink()
    with pytest.raises(PolicyError, match=f"{name} is missing"):
        Policy.load(folder)

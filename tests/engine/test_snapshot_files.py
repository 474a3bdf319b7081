import hashlib
import json
import os
import zlib

import numpy as np
import pytest
import safetensors.numpy

from elevator_engine import SnapshotFormat, SnapshotVersion, WorldSnapshot
from elevator_engine.snapshots import encoding
from tests.sites import bank, crowd, outcome, sky_lobby

MAGIC = b"elevator-env snapshot\n"
BODY = len(MAGIC) + 4 + 32


@pytest.fixture(scope="module")
def snapshot():
    sim = crowd(sky_lobby(reposition="adaptive"))
    sim.run(600)
    return sim.snapshot()


def sealed(payload, version=1):
    body = zlib.compress(payload)
    return MAGIC + version.to_bytes(4, "little") + hashlib.sha256(body).digest() + body


def edited(snapshot, edit):
    """The snapshot's bytes after `edit(arrays, document)`, with a checksum that matches."""
    arrays = safetensors.numpy.load(zlib.decompress(snapshot.to_bytes()[BODY:]))
    arrays = {name: values.copy() for name, values in arrays.items()}
    document = json.loads(arrays["document"].tobytes())
    edit(arrays, document)
    arrays["document"] = np.frombuffer(json.dumps(document).encode(), np.uint8)
    return sealed(safetensors.numpy.save(arrays))


def test_save_and_load(snapshot, tmp_path):
    snapshot.save(tmp_path / "run.snapshot")
    assert WorldSnapshot.load(str(tmp_path / "run.snapshot")) == snapshot
    assert [path.name for path in tmp_path.iterdir()] == ["run.snapshot"]


def test_a_failed_write_leaves_the_old_file(snapshot, tmp_path, monkeypatch):
    path = tmp_path / "run.snapshot"
    snapshot.save(path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        bank().snapshot().save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert WorldSnapshot.load(path) == snapshot


def test_any_damage_is_noticed(snapshot):
    data = snapshot.to_bytes()
    for place in [*range(BODY + 2), *range(BODY, len(data), 97)]:
        flipped = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
        for damaged in (flipped, data[:place]):
            with pytest.raises(SnapshotFormat):
                WorldSnapshot.from_bytes(damaged)


def test_another_kind_of_file_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("hello " * 50)
    with pytest.raises(SnapshotFormat, match=r"notes\.txt: not an elevator-env snapshot"):
        WorldSnapshot.load(tmp_path / "notes.txt")


def test_a_newer_file_is_refused(snapshot):
    with pytest.raises(SnapshotVersion, match="version 2"):
        WorldSnapshot.from_bytes(sealed(b"", version=2))
    with pytest.raises(SnapshotVersion, match=r"cars\.jerk"):
        WorldSnapshot.from_bytes(edited(snapshot, lambda a, _: a.update({"cars.jerk": np.ones(4)})))


def test_a_field_that_an_older_file_lacks_gets_its_default(snapshot):
    def strip(arrays, document):
        del arrays["cars.turn_ticks"], arrays["groups.home"], document["catalog"]["tags"]

    older = WorldSnapshot.from_bytes(edited(snapshot, strip))
    assert outcome(older.restore()) == outcome(snapshot.restore())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda a, _: a["cars.line"].fill(99), r"cars\.line"),
        (lambda a, _: a["cars.position"].fill(np.nan), r"cars\.position"),
        (lambda a, _: a.update({"cars.load": a["cars.load"][:1]}), r"cars\.load"),
        (lambda a, _: a.update({"cars.slot": a["cars.slot"] * 1.0}), r"cars\.slot"),
        (lambda a, _: a["events.c"].fill(77), r"events\.c"),
        (lambda _, d: d["sizes"].update(riders=2**31 - 1), "sizes"),
        (lambda _, d: d["sizes"].update(cars=-1), "sizes"),
        (lambda _, d: d["catalog"].update(serves={}), "serves"),
        (lambda _, d: d["catalog"].update(names=3), r"catalog\.names"),
        (lambda _, d: d["extensions"].update(vip={"7": 1}), r"extensions\.vip"),
        (lambda _, d: d["strategies"].pop(), "strategies"),
        (lambda _, d: d["strategies"][0]["state"].update(age_weight=np.nan), "age_weight"),
        (lambda _, d: d["strategies"][0].update(state=[]), "saved state"),
        (lambda _, d: d["strategies"][0]["state"].update(code=1), "code"),
        (lambda _, d: d["strategies"][0]["state"].update(tuning={}), "tuning"),
    ],
)
def test_inconsistent_contents_are_named(snapshot, edit, message):
    with pytest.raises(SnapshotFormat, match=message):
        WorldSnapshot.from_bytes(edited(snapshot, edit)).restore()


def test_unreadable_and_oversized_contents(snapshot, monkeypatch):
    nested = safetensors.numpy.save({"document": np.frombuffer(b"[" * 100_000, np.uint8)})
    for payload in (b"", b"\xff" * 64, safetensors.numpy.save({}), nested):
        with pytest.raises(SnapshotFormat, match="unreadable"):
            WorldSnapshot.from_bytes(sealed(payload))
    data = snapshot.to_bytes()
    monkeypatch.setattr(encoding, "MAX_BYTES", 1000)
    with pytest.raises(SnapshotFormat, match="1,000 bytes"):
        WorldSnapshot.from_bytes(data)

"""A snapshot as bytes.

After a header with the format's version and a SHA-256 checksum comes a zlib stream. It holds a
safetensors file: one array for each column of the state, and a JSON document for all the rest.
"""

import hashlib
import json
import math
import struct
import zlib
from dataclasses import dataclass, fields, is_dataclass
from typing import Annotated, Any, get_args

import numpy as np
import safetensors.numpy
from pydantic import Field

from elevator_engine.building import TABLE_OF
from elevator_engine.catalog import Catalog
from elevator_engine.columns import KEPT, Array, column, fields_of
from elevator_engine.config import MAX_CARS, MAX_STOPS, validated
from elevator_engine.consistency import check
from elevator_engine.errors import InvalidConfig, SnapshotFormat, SnapshotVersion
from elevator_engine.ids import EntityId
from elevator_engine.snapshots.contents import Contents
from elevator_engine.snapshots.strategies import SavedStrategy
from elevator_engine.state.codes import NONE, Parking
from elevator_engine.state.memory import DIMENSIONS, TABLES, State

VERSION = 1
MAX_BYTES = 2**31
"""Before compression."""
_MAGIC = b"elevator-env snapshot\n"
_HEADER = struct.Struct(f"<{len(_MAGIC)}sI32s")
_DOCUMENT = "document"


@dataclass
class _Document:
    sizes: dict[str, Annotated[int, Field(ge=0, lt=2**31)]]
    catalog: Catalog
    strategies: list[SavedStrategy]
    extensions: dict[str, dict[EntityId, Any]]


def encode(contents: Contents) -> bytes:
    state, catalog = contents.state, _plain(contents.catalog)
    document = {
        "sizes": state.sizes,
        # The order of the config's stops is part of the state; that of other keys is accident.
        "catalog": {
            name: dict(sorted(value.items()))
            if isinstance(value, dict) and name != "stop_entities"
            else value
            for name, value in catalog.items()
        },
        "strategies": [vars(strategy) for strategy in contents.strategies],
        "extensions": contents.extensions,
    }
    arrays = {_DOCUMENT: np.frombuffer(json.dumps(document).encode(), np.uint8)}
    for table in KEPT:
        if (rows := state.array(table)).size:
            arrays |= {name: column(rows, name).flatten() for name in fields_of(table)}
    payload = safetensors.numpy.save(arrays)
    if len(payload) > MAX_BYTES:
        raise SnapshotFormat(f"a snapshot holds at most {MAX_BYTES:,} bytes")
    body = zlib.compress(payload, level=1)
    return _HEADER.pack(_MAGIC, VERSION, hashlib.sha256(body).digest()) + body


def _plain(value: Any) -> Any:
    """Part of the catalog as JSON data, with every field under its name."""
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return sorted(value) if isinstance(value, frozenset) else value


def decode(data: bytes) -> Contents:
    payload = _unwrap(data)
    try:
        arrays = safetensors.numpy.load(payload)
        text = arrays.pop(_DOCUMENT).tobytes()
        document: _Document = validated(_Document, json.loads(text))
    except InvalidConfig as error:
        raise SnapshotFormat(str(error)) from None
    except (safetensors.SafetensorError, ValueError, KeyError, RecursionError) as error:
        raise SnapshotFormat(f"the contents are unreadable: {error}") from None
    state = _allocate(document.sizes, len(payload))
    _fill(state, arrays)
    check(state, document.catalog)
    _check_strategies(state, document.strategies)
    living = {entity for table in TABLE_OF.values() for entity in state.array(table)["id"].tolist()}
    living.discard(0)
    for name, components in document.extensions.items():
        if not components.keys() <= living:
            raise SnapshotFormat(f"extensions.{name}: belongs to no living entity")
    return Contents(state, document.catalog, document.strategies, document.extensions)


def _unwrap(data: bytes) -> bytes:
    if len(data) < _HEADER.size or data[: len(_MAGIC)] != _MAGIC:
        raise SnapshotFormat("not an elevator-env snapshot")
    (_, version, checksum), body = _HEADER.unpack_from(data), memoryview(data)[_HEADER.size :]
    if not 1 <= version <= VERSION:
        raise SnapshotVersion(f"format version {version}; this release reads up to {VERSION}")
    if hashlib.sha256(body).digest() != checksum:
        raise SnapshotFormat("damaged or cut short: the checksum does not match")
    stream = zlib.decompressobj()
    try:
        payload = stream.decompress(body, MAX_BYTES)
    except zlib.error as error:
        raise SnapshotFormat(f"the contents are unreadable: {error}") from None
    if not stream.eof:
        raise SnapshotFormat(f"the contents do not end within {MAX_BYTES:,} bytes")
    return payload


def _allocate(declared: dict[str, int], payload_bytes: int) -> State:
    """Sizes that the file is too short to fill are refused before they cost any memory."""
    sizes = {name: declared.get(name, 0) for name in DIMENSIONS}
    needed = sum(
        TABLES[name].dtype.itemsize
        * math.prod(sizes[d] if isinstance(d, str) else d for d in TABLES[name].dimensions)
        for name in KEPT
    )
    if needed > 4 * payload_bytes or sizes["cars"] > MAX_CARS or sizes["stops"] > MAX_STOPS:
        raise SnapshotFormat("sizes: the tables are larger than the file or the engine's limits")
    return State(**sizes)


def _fill(state: State, arrays: dict[str, Array]) -> None:
    """A column that the file lacks is zero, or NONE if it refers to another table."""
    for table in KEPT:
        rows = state.array(table)
        for name, annotation in fields_of(table).items():
            target, values = column(rows, name), arrays.pop(name, None)
            if values is None:
                target[...] = NONE if len(get_args(annotation)) > 2 else 0
            elif values.dtype == target.dtype and values.size == target.size:
                target[...] = values.reshape(target.shape)
            else:
                raise SnapshotFormat(f"{name}: expected {target.size} values of {target.dtype}")
    if arrays:
        raise SnapshotVersion(f"{min(arrays)}: this release has no such field")


def _check_strategies(state: State, strategies: list[SavedStrategy]) -> None:
    parked = [group for group in state.groups if group.parking != Parking.NOBODY]
    for role, groups in (("dispatch", state.groups), ("reposition", parked)):
        saved = [strategy.groups for strategy in strategies if strategy.role == role]
        listed = sorted(group for users in saved for group in users)
        if listed != sorted(group.id for group in groups) or not all(saved):
            raise SnapshotFormat(f"strategies: the {role} strategies do not match the groups")

"""Teaches Numba the state: one pointer, whose attributes are the tables behind it.

Passing a single pointer keeps calls from Python cheap, and leaves kernels no reference counts to
keep and no long argument lists to compile.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)
from numba.np.arrayobj import make_array, populate_array

from elevator_engine.state.memory import (
    DIMENSIONS,
    TABLES,
    State,
    copy_state,
    copy_values,
    members,
    prefetch,
    rows_in,
    world_at,
)

_WORD = ir.IntType(64)
_ROW_TYPES = {name: numba.from_dtype(table.dtype) for name, table in TABLES.items()}
_FIXED_OFFSETS = {name: span.start for name, span in State().layout.spans.items()}
_FIXED_TABLES = ("clock", "counts", "tally", "metrics", "groups")
"""These come before anything that varies in size, so their offsets are constants."""


class StateType(types.Type):  # type: ignore[misc]
    pass


STATE = StateType("State")
register_model(StateType)(models.OpaqueModel)


@unbox(StateType)  # type: ignore[untyped-decorator]
def _unbox_state(_: Any, state: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(state, "address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer, is_error=c.pyapi.c_api_error())


def _table_type(name: str) -> Any:
    rank = len(TABLES[name].dimensions)
    return types.Array(_ROW_TYPES[name], rank, "C") if rank else _ROW_TYPES[name]


@infer_getattr
class _StateAttributes(AttributeTemplate):  # type: ignore[misc]
    key = StateType

    def generic_resolve(self, _: Any, name: str) -> Any:
        return _table_type(name) if name in TABLES else None


def _directory(builder: Any, state: Any, index: int) -> Any:
    words = builder.bitcast(state, _WORD.as_pointer())
    word = builder.load(builder.gep(words, [_WORD(index)]))
    # Only Python resizes a state, so LLVM may keep these words in registers.
    word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return word


def _offset(builder: Any, state: Any, name: str) -> Any:
    if name in _FIXED_TABLES:
        return _WORD(_FIXED_OFFSETS[name])
    return _directory(builder, state, len(DIMENSIONS) + TABLES[name].number)


@lower_getattr_generic(StateType)  # type: ignore[untyped-decorator]
def _lower_table(context: Any, builder: Any, _: Any, state: Any, name: str) -> Any:
    table, kind = TABLES[name], _table_type(name)
    start = builder.gep(state, [_offset(builder, state, name)])
    if not table.dimensions:
        return builder.bitcast(start, context.get_value_type(kind))
    shape = [
        _directory(builder, state, DIMENSIONS.index(d)) if isinstance(d, str) else _WORD(d)
        for d in table.dimensions
    ]
    strides = [_WORD(table.dtype.itemsize)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = make_array(kind)(context, builder)
    data = builder.bitcast(start, array.data.type)
    populate_array(array, data, shape, strides, table.dtype.itemsize, meminfo=None)
    return array._getvalue()


type_callable(world_at)(lambda _: lambda address: STATE)
type_callable(copy_state)(lambda _: lambda source, target: types.none)
type_callable(copy_values)(lambda _: lambda source, target: types.none)
type_callable(prefetch)(lambda _: lambda address: types.none)
type_callable(rows_in)(lambda _: lambda values, start, row: types.Array(row.dtype, 1, "C"))


@lower_builtin(rows_in, types.Array, types.Integer, types.DType)  # type: ignore[untyped-decorator]
def _lower_rows_in(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    values = make_array(signature.args[0])(context, builder, args[0])
    rows = make_array(signature.return_type)(context, builder)
    start = context.cast(builder, args[1], signature.args[1], types.int64)
    size = _WORD(context.get_abi_sizeof(context.get_data_type(signature.return_type.dtype)))
    count = builder.udiv(builder.mul(builder.sub(values.nitems, start), values.itemsize), size)
    data = builder.bitcast(builder.gep(values.data, [start]), rows.data.type)
    populate_array(rows, data, [count], [size], size, meminfo=None)
    return rows._getvalue()


@lower_builtin(copy_values, types.Array, types.Array)  # type: ignore[untyped-decorator]
def _lower_copy_values(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    source, target = (make_array(signature.args[0])(context, builder, array) for array in args)
    cgutils.raw_memcpy(builder, target.data, source.data, source.nitems, source.itemsize)
    return context.get_dummy_value()


@lower_builtin(prefetch, types.Integer)  # type: ignore[untyped-decorator]
def _lower_prefetch(context: Any, builder: Any, _: Any, args: Any) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    read, keep, data = map(cgutils.int32_t, (0, 3, 1))
    builder.call(function, [builder.inttoptr(args[0], cgutils.voidptr_t), read, keep, data])
    return context.get_dummy_value()


@lower_builtin(world_at, types.Integer)  # type: ignore[untyped-decorator]
def _lower_world_at(context: Any, builder: Any, _: Any, args: Any) -> Any:
    return builder.inttoptr(args[0], context.get_value_type(STATE))


@lower_builtin(copy_state, StateType, StateType)  # type: ignore[untyped-decorator]
def _lower_copy_state(context: Any, builder: Any, _: Any, args: Any) -> Any:
    source, target = args
    first_scratch = next(name for name, table in TABLES.items() if table.scratch)
    cgutils.raw_memcpy(builder, target, source, _offset(builder, source, first_scratch), 1)
    return context.get_dummy_value()


class MembersType(types.SimpleIterableType):  # type: ignore[misc]
    """What `members` returns."""

    def __init__(self, table: Any) -> None:
        self.table = table
        super().__init__(f"members({table})", _WalkType(table))


class _WalkType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, table: Any) -> None:
        self.table = table
        super().__init__(f"walk({table})", table.dtype)


@register_model(MembersType)
class _MembersModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        fields = [("table", kind.table), ("slot", types.int32), ("left", types.int32)]
        super().__init__(manager, kind, fields)


@register_model(_WalkType)
class _WalkModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        counter = types.EphemeralPointer(types.int32)
        fields = [("table", kind.table), ("slot", counter), ("left", counter)]
        super().__init__(manager, kind, fields)


type_callable(members)(lambda _: lambda table, chain: MembersType(table))


def _field(context: Any, builder: Any, kind: Any, row: Any, name: str) -> Any:
    return context.get_getattr(kind, name)(context, builder, kind, row, name)


@lower_builtin(members, types.Array, types.Record)  # type: ignore[untyped-decorator]
def _lower_members(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    result = context.make_helper(builder, signature.return_type)
    result.table = args[0]
    result.slot = _field(context, builder, signature.args[1], args[1], "first")
    result.left = _field(context, builder, signature.args[1], args[1], "count")
    return result._getvalue()


@lower_builtin("getiter", MembersType)  # type: ignore[untyped-decorator]
def _lower_walk(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    chain = context.make_helper(builder, signature.args[0], args[0])
    walk = context.make_helper(builder, signature.return_type)
    walk.table = chain.table
    walk.slot = cgutils.alloca_once_value(builder, chain.slot)
    walk.left = cgutils.alloca_once_value(builder, chain.left)
    return walk._getvalue()


@lower_builtin("iternext", _WalkType)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _lower_step(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    kind = signature.args[0].table
    walk = context.make_helper(builder, signature.args[0], args[0])
    left = builder.load(walk.left)
    more = builder.icmp_signed(">", left, left.type(0))
    result.set_valid(more)
    with builder.if_then(more):
        table = make_array(kind)(context, builder, walk.table)
        slot = builder.sext(builder.load(walk.slot), _WORD)
        check = context.enable_boundscheck
        row = cgutils.get_item_pointer(context, builder, kind, table, [slot], boundscheck=check)
        builder.store(_field(context, builder, kind.dtype, row, "next"), walk.slot)
        builder.store(builder.sub(left, left.type(1)), walk.left)
        result.yield_(row)

"""Two promises that kernels make, and that let LLVM keep their loops short.

A computed index is never negative, so it need not wrap around; with bounds checks on, a negative
one raises. And a write changes only its own field, or in an array only values of its own type.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.cpu import CPUContext

_SCALAR = types.Number | types.Boolean


class KernelContext(CPUContext):  # type: ignore[misc]
    def get_function(self, function: Any, signature: Any, _firstcall: bool = True) -> Any:
        if function in (operator.getitem, operator.setitem):
            container, index, *rest = signature.args
            if isinstance(container, types.Array) and index == types.intp:
                signature = signature.replace(args=(container, types.uintp, *rest))
        return super().get_function(function, signature, _firstcall)

    def unpack_value(self, builder: Any, kind: Any, pointer: Any, align: Any = None) -> Any:
        if isinstance(kind, _SCALAR):
            return _load(builder, kind, pointer)
        return super().unpack_value(builder, kind, pointer, align)

    def pack_value(
        self, builder: Any, kind: Any, value: Any, pointer: Any, align: Any = None
    ) -> None:
        if isinstance(kind, _SCALAR):
            _store(builder, kind, value, pointer)
        else:
            super().pack_value(builder, kind, value, pointer, align)

    def get_getattr(self, owner: Any, name: str) -> Any:
        if not _is_scalar_field(owner, name):
            return super().get_getattr(owner, name)

        def read(context: Any, builder: Any, _: Any, row: Any, __: str) -> Any:
            return _load(builder, owner.typeof(name), self._field(builder, owner, row, name), name)

        return read

    def get_setattr(self, name: str, signature: Any) -> Any:
        owner, given = signature.args
        if not _is_scalar_field(owner, name):
            return super().get_setattr(name, signature)

        def write(builder: Any, args: Any) -> None:
            kind, pointer = owner.typeof(name), self._field(builder, owner, args[0], name)
            _store(builder, kind, self.cast(builder, args[1], given, kind), pointer, name)

        return write

    def _field(self, builder: Any, record: Any, row: Any, name: str) -> Any:
        stored = self.get_data_type(record.typeof(name))
        return cgutils.get_record_member(builder, row, record.offset(name), stored)


def _is_scalar_field(owner: Any, name: str) -> bool:
    return isinstance(owner, types.Record) and isinstance(owner.typeof(name), _SCALAR)


def _load(builder: Any, kind: Any, pointer: Any, *field: str) -> Any:
    value = builder.load(pointer, align=1)
    _label(builder, value, kind, *field)
    return cgutils.as_bool_bit(builder, value) if kind == types.boolean else value


def _store(builder: Any, kind: Any, value: Any, pointer: Any, *field: str) -> None:
    if kind == types.boolean:
        value = builder.zext(value, ir.IntType(8))
    _label(builder, builder.store(value, pointer, align=1), kind, *field)


def _label(builder: Any, access: Any, kind: Any, *field: str) -> None:
    """Tell LLVM's type-based alias analysis what a load or store touches."""
    metadata, zero = builder.module.add_metadata, ir.IntType(64)(0)
    node = metadata(["memory"])
    for name in str(kind), *field:
        node = metadata([name, node, zero])
    access.set_metadata("tbaa", metadata([node, node, zero]))

"""How records are declared.

A record is a C struct. Kernels see it as a NumPy record and plain Python as a ctypes structure,
so `car.position` means the same in both.
"""

import ctypes
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

T = TypeVar("T")

Flag = Annotated[bool, ctypes.c_bool]
Code = Annotated[int, ctypes.c_int8]
"""A member of one of the enumerations in `codes`, or a sign."""
Int = Annotated[int, ctypes.c_int32]
Long = Annotated[int, ctypes.c_int64]
Float = Annotated[float, ctypes.c_double]
Single = Annotated[float, ctypes.c_float]

# Rows of other tables. The last item names the dimension, so that loaded files can be checked.
CarSlot = Annotated[int, ctypes.c_int32, "cars"]
StopSlot = Annotated[int, ctypes.c_int32, "stops"]
LineSlot = Annotated[int, ctypes.c_int32, "lines"]
GroupSlot = Annotated[int, ctypes.c_int32, "groups"]
RiderSlot = Annotated[int, ctypes.c_int32, "riders"]
LegSlot = Annotated[int, ctypes.c_int32, "legs"]
TagSlot = Annotated[int, ctypes.c_int32, "tags"]
TagLinkSlot = Annotated[int, ctypes.c_int32, "tag_links"]


def c_type(annotation: Any) -> Any:
    """The ctypes type of a field or a table's rows."""
    return get_args(annotation)[1] if get_origin(annotation) is Annotated else annotation


def record(cls: type[T]) -> type[T]:
    """Turn a class of annotated fields into a C struct."""
    namespace = {
        "_fields_": [(name, c_type(kind)) for name, kind in cls.__annotations__.items()],
        "__annotations__": cls.__annotations__,
        "__doc__": cls.__doc__,
        "__module__": cls.__module__,
        "__slots__": (),
    }
    return cast(type[T], type(cls.__name__, (ctypes.Structure,), namespace))

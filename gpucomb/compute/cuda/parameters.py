"""Checking a value against a kernel's parameter, and putting it in the form that CuPy takes.

CuPy copies whatever bytes it is given into a launch: a Python float for a `float` or a strided
array both run, and corrupt memory. Small launches are bound by these checks, and not by the card.
So each parameter's check is built once, as a function.
"""

import struct
from collections.abc import Callable
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, NamedTuple

import cupy
import numpy as np

from gpucomb.compute.cuda.signatures import Type, Variable

# Returns a value in the form that CuPy must be given, or raises if it does not fit.
Check = Callable[[Any], Any]


class Packed(NamedTuple):
    """A struct that has been checked once, for many launches."""

    type: Type
    value: np.ndarray[Any, Any]  # of size 1, which CuPy passes by value
    fields: tuple[object, ...]  # which keeps alive the arrays that it points to


def check_for(variable: Variable, device: int, label: str) -> Check:
    """Build the check of a parameter of a kernel on this card. Errors name it as `label`."""
    if variable.pointer:
        return _array_check(variable.type, device, label)
    if variable.type.fields:
        return StructCheck(variable.type, device).check
    return _scalar_check(variable.type, label)


class StructCheck:
    """Fills a struct from a plain tuple of its fields, or from attributes of the same names."""

    def __init__(self, type_: Type, device: int) -> None:
        self._type = type_
        self._read_fields = attrgetter(*(field.name for field in type_.fields))
        # As plain bytes, because CuPy would go through the list of fields at every launch.
        self._as_bytes = np.dtype(f"V{type_.dtype.itemsize}")
        # `struct` checks plain numbers itself. The other fields are converted for it.
        self._conversions: list[tuple[int, Check]] = []
        codes = []
        for index, field in enumerate(type_.fields):
            label = f"{type_.name}.{field.name}"
            if field.pointer or field.type.fields or field.dtype.shape:
                self._conversions.append((index, _field_conversion(field, device, label)))
            codes.append(_struct_code(field))
        self._layout = struct.Struct(_padded(codes, type_))

    def pack(self, source: object) -> Packed:
        """Fill the struct once, for many launches."""
        return Packed(self._type, self.check(source), self._read_fields(source))

    def check(self, source: object) -> Any:
        """Return the struct's bytes for one launch. A Packed of this type is not filled again."""
        if type(source) is Packed:
            if source.type is not self._type:
                raise TypeError(f"a {source.type.name} was given for a {self._type.name}")
            return source.value
        try:
            values: Any = source if type(source) is tuple else self._read_fields(source)
            if self._conversions:
                values = list(values)
                for index, convert in self._conversions:
                    values[index] = convert(values[index])
            return np.frombuffer(self._layout.pack(*values), self._as_bytes)
        except (AttributeError, struct.error) as error:
            raise TypeError(f"cannot fill a {self._type.name}: {error}") from None


def _struct_code(field: Variable) -> str:
    """Return the `struct` module's code for a field. A table or a struct goes as bytes."""
    if not field.pointer and (field.type.fields or field.dtype.shape):
        return f"{field.dtype.itemsize}s"
    return {"i8": "q", "u8": "Q"}.get(field.dtype.str[1:], field.dtype.char)


def _padded(codes: list[str], type_: Type) -> str:
    """Join the codes of a struct's fields into one format, with the padding after each."""
    offsets = [offset for _, offset, *_ in (type_.dtype.fields or {}).values()]
    ends = [*offsets[1:], type_.dtype.itemsize]
    parts = zip(codes, type_.fields, offsets, ends, strict=True)
    return "=" + "".join(
        f"{code}{end - offset - field.dtype.itemsize}x" for code, field, offset, end in parts
    )


def _field_conversion(field: Variable, device: int, label: str) -> Check:
    """Convert an array to its address, and a struct or a table of numbers to bytes."""
    if field.pointer:
        check_array = _array_check(field.type, device, label)
        return lambda array: check_array(array).data.ptr
    if field.type.fields:
        check_struct = StructCheck(field.type, device).check
        return lambda value: check_struct(value).tobytes()

    dtype, shape = field.dtype.base, field.dtype.shape
    if len(shape) == 1:  # such as `float origin[3]`
        pack_row = struct.Struct(f"={shape[0]}{dtype.char}").pack
        return lambda row: pack_row(*row)

    def table_bytes(table: Any) -> Any:
        if table.shape != shape or table.dtype != dtype:
            raise TypeError(f"{label} must be {shape} of {dtype}")
        return table.tobytes()

    return table_bytes


def _array_check(element: Type, device: int, label: str) -> Check:
    """Build a check that takes only arrays that this card can use as a pointer to `element`."""
    dtype = element.dtype.base
    is_typed = element.name != "void"
    vector = element.dtype.shape  # a float4 is the last axis of an array of floats
    alignment = element.alignment

    def check(array: Any) -> Any:
        if not isinstance(array, cupy.ndarray):
            raise TypeError(f"{label} must be a CuPy array, not {type(array).__name__}")
        if (is_typed and array.dtype != dtype) or (vector and array.shape[-1:] != vector):
            raise TypeError(f"{label} must hold {element.name}, not {array.shape} of {array.dtype}")
        if not array.flags.c_contiguous:
            raise ValueError(f"{label} must be contiguous")
        memory = array.data
        if memory.ptr % alignment:
            raise ValueError(f"{label} must be aligned to {alignment} bytes")
        if memory.device_id != device and array.size:
            raise ValueError(f"{label} is on card {memory.device_id}, not {device}")
        return array

    return check


def _scalar_check(type_: Type, label: str) -> Check:
    """Build a check that converts a number to the declared type. A bool is not a number."""
    convert = type_.dtype.type
    kind = type_.dtype.kind
    usual_type = {"b": bool, "f": float}.get(kind, int)

    def check(value: Any) -> Any:
        if type(value) is not usual_type:  # asking an abstract class, as below, is slow
            if isinstance(value, bool | np.bool_):
                fits = kind == "b"
            else:
                fits = kind != "b" and isinstance(value, Real if kind == "f" else Integral)
            if not fits:
                raise TypeError(f"{label} must be {type_.name}, not {type(value).__name__}")
            value = usual_type(value)
        try:
            return convert(value)
        except OverflowError:
            raise ValueError(f"{label} is {value}, which does not fit {type_.name}") from None

    return check

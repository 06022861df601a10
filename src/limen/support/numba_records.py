"""What `jit.unchecked` is in compiled code: a record whose arrays are bare pointers, as in C.

Numba wraps each of a record's arrays in a shape and strides, tests each index for a minus sign,
and takes any two fields to overlap. All that is slow to compile, and slow to run.
"""

import operator
from typing import Any, final

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel.models import OpaqueModel
from numba.core.imputils import lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr, signature
from numba.extending import lower_builtin, lower_getattr_generic, register_model, type_callable

from limen.support.jit import unchecked

_WHOLE = ir.IntType(64)


@final
class _RecordType(types.Type):  # type: ignore[misc]
    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(f"unchecked record {record._code}")

    def type_of(self, field: str) -> Any:
        kind = self.record.typeof(field)
        if isinstance(kind, types.NestedArray):
            return _FieldType(field, kind.dtype, *kind.shape[1:])
        return kind


@final
class _FieldType(types.Type):  # type: ignore[misc]
    """A place in an array of numbers, or with a `width`, in an array of rows of them."""

    def __init__(self, field: str, dtype: Any, width: int = 0) -> None:
        self.field, self.dtype, self.width = field, dtype, width
        super().__init__(f"{field}: {dtype} x {width}")

    def item(self, index: Any) -> Any:
        """The type of self[index], or None. Of a slice, only the start counts."""
        if isinstance(index, types.Integer):
            return _FieldType(self.field, self.dtype) if self.width else self.dtype
        if self.width:
            return self.dtype if isinstance(index, types.BaseTuple) and len(index) == 2 else None
        return self if isinstance(index, types.SliceType) else None


@infer_getattr
@final
class _FieldTyping(AttributeTemplate):  # type: ignore[misc]
    key = _RecordType

    def generic_resolve(self, record: _RecordType, field: str) -> Any:
        return record.type_of(field)


def _type_read(array: Any, index: Any) -> Any:
    return array.item(index) if isinstance(array, _FieldType) else None


def _type_write(array: Any, index: Any, value: Any) -> Any:
    if isinstance(array, _FieldType) and array.item(index) == array.dtype:
        return signature(types.none, array, index, array.dtype)
    return None


def _get_field(context: Any, builder: Any, record: _RecordType, start: Any, field: str) -> Any:
    place = builder.gep(start, [_WHOLE(record.record.offset(field))], inbounds=True)
    if isinstance(kind := record.type_of(field), _FieldType):
        return place
    return _only_in(field, builder.load(_pointer(context, builder, place, kind)))


def _set_field(context: Any, builder: Any, call: Any, arguments: Any, field: str) -> None:
    (record, given), (start, value) = call.args, arguments
    place = builder.gep(start, [_WHOLE(record.record.offset(field))], inbounds=True)
    value = context.cast(builder, value, given, kind := record.type_of(field))
    _only_in(field, builder.store(value, _pointer(context, builder, place, kind)))


def _read(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    place = _item(context, builder, *call.args, *arguments)
    if isinstance(call.return_type, _FieldType):
        return builder.bitcast(place, cgutils.voidptr_t)
    return _only_in(call.args[0].field, builder.load(place))


def _write(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    place = _item(context, builder, *call.args[:2], *arguments[:2])
    _only_in(call.args[0].field, builder.store(arguments[2], place))
    return context.get_dummy_value()


def _item(context: Any, builder: Any, array: _FieldType, kind: Any, start: Any, index: Any) -> Any:
    """The address of array[index], where `kind` is the type of the index."""
    if isinstance(kind, types.SliceType):
        parts = [(context.make_helper(builder, kind, index).start, types.intp)]
    elif isinstance(kind, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, index), kind))
    else:
        parts = [(index, kind)]
    first, *column = (context.cast(builder, *part, types.int64) for part in parts)
    place = _pointer(context, builder, start, array.dtype)
    for step in (builder.mul(first, _WHOLE(array.width)) if array.width else first, *column):
        place = builder.gep(place, [step], inbounds=True)
    return place


def _pointer(context: Any, builder: Any, place: Any, dtype: Any) -> Any:
    return builder.bitcast(place, context.get_data_type(dtype).as_pointer())


def _only_in(field: str, access: Any) -> Any:
    """Tell LLVM that this load or store meets no other field's (type-based alias analysis)."""
    node = access.module.add_metadata
    own = node([field, node(["unchecked record"]), _WHOLE(0)])
    access.set_metadata("tbaa", node([own, own, _WHOLE(0)]))
    return access


def _as_unchecked(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], cgutils.voidptr_t)


def register() -> None:
    register_model(_RecordType)(OpaqueModel)
    register_model(_FieldType)(OpaqueModel)
    type_callable(unchecked)(lambda context: lambda record: _RecordType(record))
    lower_builtin(unchecked, types.Record)(_as_unchecked)
    lower_getattr_generic(_RecordType)(_get_field)
    lower_setattr_generic(_RecordType)(_set_field)
    type_callable(operator.getitem)(lambda context: _type_read)
    type_callable(operator.setitem)(lambda context: _type_write)
    for index in (types.Integer, types.BaseTuple, types.SliceType):
        lower_builtin(operator.getitem, _FieldType, index)(_read)
        lower_builtin(operator.setitem, _FieldType, index, types.Any)(_write)

"""Structs as Arrow's columns, whose names and types are the struct's whatever the rows hold."""

from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
from msgspec import inspect

_SCALARS = {
    inspect.BoolType: pa.bool_(),
    inspect.IntType: pa.int64(),
    inspect.FloatType: pa.float64(),
    inspect.StrType: pa.string(),
    inspect.LiteralType: pa.string(),
    inspect.DateTimeType: pa.timestamp("us", "UTC"),
}


class Column(NamedTuple):
    type: pa.DataType
    values: list[Any]


Columns = dict[str, Column]


def columns_of(
    kind: type[msgspec.Struct], rows: Sequence[msgspec.Struct], names: Sequence[str] = ()
) -> Columns:
    """Those of `names`, or all. A nested struct becomes columns such as `price.tax`.

    >>> Price = msgspec.defstruct("Price", [("tax", float)])
    >>> Sale = msgspec.defstruct("Sale", [("price", Price | None)])
    >>> columns_of(Sale, [Sale(Price(0.5)), Sale(None)])
    {'price.tax': Column(type=DataType(double), values=[0.5, None])}
    >>> Shop = msgspec.defstruct("Shop", [("stock", dict[str, int])])
    >>> table_of(columns_of(Shop, [Shop({"kettle": 2})])).to_pylist()
    [{'stock': [{'key': 'kettle', 'value': 2}]}]
    """
    columns = {}
    for name in names or kind.__struct_fields__:
        values, its_type = list(map(attrgetter(name), rows)), _schema(kind).field(name).type
        if pa.types.is_struct(its_type):
            for inner in its_type:
                its = [value and _plain(getattr(value, inner.name)) for value in values]
                columns[f"{name}.{inner.name}"] = Column(inner.type, its)
        else:
            is_nested = pa.types.is_list(its_type) and pa.types.is_struct(its_type.value_type)
            columns[name] = Column(its_type, _plain(values) if is_nested else values)
    return columns


def table_of(columns: Columns) -> pa.Table:
    schema = pa.schema({name: column.type for name, column in columns.items()})
    return pa.table([column.values for column in columns.values()], schema=schema)


def _plain(value: Any) -> Any:
    """`msgspec.to_builtins` would leave out the defaults, and an empty list would become null."""
    if isinstance(value, msgspec.Struct):
        return {name: _plain(getattr(value, name)) for name in value.__struct_fields__}
    if isinstance(value, dict):
        return [{"key": key, "value": _plain(each)} for key, each in value.items()]
    return list(map(_plain, value)) if isinstance(value, list) else value


@cache
def _schema(kind: type[msgspec.Struct]) -> pa.Schema:
    return pa.schema(_type(inspect.type_info(kind)))


def _type(info: inspect.Type) -> pa.DataType:
    match info:
        case inspect.UnionType(types=types):
            [inner] = (each for each in types if not isinstance(each, inspect.NoneType))
            return _type(inner)
        case inspect.ListType(item_type=item) | inspect.VarTupleType(item_type=item):
            return pa.list_(_type(item))
        case inspect.DictType(key_type=key, value_type=value):  # Polars has no maps
            return pa.list_(pa.struct([("key", _type(key)), ("value", _type(value))]))
        case inspect.StructType(fields=fields):
            return pa.struct([(field.name, _type(field.type)) for field in fields])
    return _SCALARS[type(info)]

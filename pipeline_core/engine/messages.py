"""The Example and SequenceExample messages, described here so that no compiled schema is needed."""

from functools import cache
from typing import Any

# Fields are numbered from 1 in this order. A type in brackets repeats.
_SCHEMA = {
    "BytesList": {"value": "[bytes]"},
    "FloatList": {"value": "[float]"},
    "Int64List": {"value": "[int64]"},
    "Feature": {"bytes_list": "BytesList", "float_list": "FloatList", "int64_list": "Int64List"},
    "Features": {"feature": "[Features.FeatureEntry]"},
    "Features.FeatureEntry": {"key": "string", "value": "Feature"},
    "FeatureList": {"feature": "[Feature]"},
    "FeatureLists": {"feature_list": "[FeatureLists.FeatureListEntry]"},
    "FeatureLists.FeatureListEntry": {"key": "string", "value": "FeatureList"},
    "Example": {"features": "Features"},
    "SequenceExample": {"context": "Features", "feature_lists": "FeatureLists"},
}
MESSAGES = tuple(name for name in _SCHEMA if "." not in name)
FIELDS = {field for name in MESSAGES for field in _SCHEMA[name]}
_SCHEMA |= {
    "Fields": {"first": "[bytes]", "second": "[bytes]"},  # Any message, with its parts unread.
    "Dim": {"size": "int64"},
    "TensorShapeProto": {"unused": "bool", "dim": "[Dim]"},
    "TensorProto": {"dtype": "int32", "tensor_shape": "TensorShapeProto", "version": "int32"}
    | {"tensor_content": "bytes", "float_val": "[float]", "double_val": "[double]"}
    | {"int_val": "[int32]", "string_val": "[bytes]"},
}


@cache
def _classes() -> dict[str, Any]:
    # Imported late: most programs never touch a message.
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="example.proto", syntax="proto3")
    for name, fields in _SCHEMA.items():
        if "." in name:
            message = file.message_type[-1].nested_type.add(name=name.partition(".")[2])
            message.options.map_entry = True
        else:
            message = file.message_type.add(name=name)
        for number, (field_name, kind) in enumerate(fields.items(), 1):
            field = message.field.add(name=field_name, number=number)
            field.label = field.LABEL_REPEATED if "[" in kind else field.LABEL_OPTIONAL
            kind = kind.strip("[]")
            if kind in _SCHEMA:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
            if name == "Feature":
                field.oneof_index = 0
        if name == "Feature":
            message.oneof_decl.add(name="kind")
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


def message_class(name: str) -> Any:
    return _classes()[name]


def parse(record: bytes, kind: str = "SequenceExample") -> Any | None:
    """The record as a message, or None. An Example reads as a SequenceExample without lists."""
    from google.protobuf.message import DecodeError

    try:
        return message_class(kind).FromString(record)
    except DecodeError:
        return None


def parse_strictly(record: bytes, kind: str) -> Any | None:
    """Also None for a message of another type, which protobuf would accept as far as it fits."""
    if (message := parse(record, kind)) is None:
        return None
    # A SequenceExample also serves as an Example, which ignores its lists.
    size = (checked := message.features if kind == "Example" else message).ByteSize()
    checked.DiscardUnknownFields()
    if checked.ByteSize() != size:
        return None
    return (
        message if message.ByteSize() == len(record) or _has_whole_entries(record, kind) else None
    )


def _has_whole_entries(record: bytes, kind: str) -> bool:
    """Protobuf supplies the key or value that an entry of a map lacks. TensorFlow does not."""
    fields = message_class("Fields").FromString
    outer = fields(record)
    maps = [*outer.first, *(() if kind == "Example" else outer.second)]
    entries = [fields(entry) for one in maps for entry in fields(one).first]
    return all(len(entry.first) == len(entry.second) == 1 for entry in entries)


def feature_values(feature: Any) -> tuple[str | None, list[Any]]:
    kind = feature.WhichOneof("kind")
    return kind, list(getattr(feature, kind).value) if kind else []


def loose_keys(message: Any) -> list[str]:
    """Keys that share a map with others. TensorFlow serializes those in no fixed order."""
    keys: list[str] = []
    for field, value in message.ListFields():
        if field.name in ("features", "context", "feature_lists"):
            keys += loose_keys(value)
        elif field.message_type and field.message_type.GetOptions().map_entry and len(value) > 1:
            keys += value
    return keys

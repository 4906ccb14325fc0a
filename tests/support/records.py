"""TFRecord files of our own."""

import io

from pipeline_core.engine.messages import message_class
from pipeline_core.engine.tfrecord_format import frame
from pipeline_core.lessons.uploads import Upload, Uploads
from pipeline_core.records.inspection import inspect

KINDS = {int: "int64_list", float: "float_list", bytes: "bytes_list"}


def feature(values):
    return {KINDS[type(values[0])]: {"value": values}} if values else {}


def example(lists=None, **features):
    steps = {name: {"feature": map(feature, rows)} for name, rows in (lists or {}).items()}
    message = message_class("SequenceExample")(
        context={"feature": {name: feature(values) for name, values in features.items()}},
        feature_lists={"feature_list": steps} if steps else None,
    )
    return message.SerializeToString(deterministic=True)


def file(records):
    return b"".join(map(frame, records))


def uploads(contents):
    files = (Upload(name, data, inspect(io.BytesIO(data))) for name, data in contents.items())
    return Uploads(tuple(files))

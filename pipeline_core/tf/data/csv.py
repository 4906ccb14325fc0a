"""`CsvDataset`, for files with one record on each line."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from pipeline_core.engine.errors import InvalidArgumentError, Unsupported
from pipeline_core.engine.file_formats import Lines
from pipeline_core.tf.base import export, flag
from pipeline_core.tf.data.dataset import Dataset
from pipeline_core.tf.data.file_datasets import reader_dataset
from pipeline_core.tf.data.sources import from_tensor_slices
from pipeline_core.tf.io.decoding import csv_fields, decode_csv
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors.dtypes import STRING, DType
from pipeline_core.tf.tensors.tensor import convert, static_value


class _CsvLines(Lines):
    """Refuses the files in which TensorFlow's records are not simply the lines."""

    DATASET = "CsvDataset"
    delimiter: bytes = b","

    def first(self, data: bytes) -> int:
        if re.search(rb"\r(?!\n)", data) or (self.header_lines and not data):
            raise Unsupported("a CSV file with a lone carriage return, or without its header")
        return 0

    def cut(self, data: bytes, offset: int) -> tuple[bytes, int] | None:
        if found := super().cut(data, offset):
            with suppress(InvalidArgumentError):
                if csv_fields(found[0], self.delimiter, quotes=True):
                    return found
            raise Unsupported("a CSV file with an empty line, a stray quote or a quoted line break")
        return None


@export(v2="data.experimental.CsvDataset")
def csv_dataset(
    filenames: Any,
    record_defaults: Iterable[Any],
    *,
    header: Any = False,
    field_delim: Any = ",",
    na_value: Any = "",
) -> Dataset:
    if not current().eager:
        raise Unsupported("CsvDataset in graph mode; map tf.io.decode_csv over a TextLineDataset")
    defaults = [convert([], d) if isinstance(d, DType) else d for d in record_defaults]
    names, skipped = convert(filenames, STRING), flag("header", header)
    if names.ndim not in (0, 1) or not isinstance(field_delim, str) or field_delim in '"\r\n':
        raise Unsupported("CsvDataset with this list of files, or with this field_delim")
    # TensorFlow compares each default with its dtypes, which equal these numbers.
    if any(isinstance(d, int | float | np.number) and d in (1, 2, 3, 7, 9) for d in defaults):
        raise Unsupported("this bare number among record_defaults; put it in a list")
    layout = partial(_CsvLines, header_lines=skipped, delimiter=field_delim.encode())

    def lines(name: Any) -> Dataset:
        found = reader_dataset(Dataset, "CsvDatasetV2", layout, name, None, None, None, None)
        return found.skip(1) if skipped else found

    def parse(line: Any) -> Any:
        return tuple(decode_csv(line, defaults, field_delim, na_value=na_value))

    if names.static in ((), (1,)):
        records = lines(names)
    else:
        paths = static_value("filenames", names).ravel()
        records = from_tensor_slices(Dataset, paths).flat_map(lines)
    return records.map(parse).as_class("CsvDatasetV2", Dataset)

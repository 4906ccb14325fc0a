"""`CsvDataset`, for files with one record on each line."""

from collections.abc import Iterable
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.tf.base import export, flag
from pipeline_core.tf.data.readers import text_line_dataset
from pipeline_core.tf.data.sources import from_tensor_slices
from pipeline_core.tf.dataset import Dataset
from pipeline_core.tf.decoding import decode_csv
from pipeline_core.tf.dtypes import STRING, DType
from pipeline_core.tf.runtime import current
from pipeline_core.tf.strings import each
from pipeline_core.tf.tensor import convert, known


def _whole_record(line: bytes) -> bytes:
    if not line or line.count(b'"') % 2:
        raise Unsupported("a CSV file with an empty line, or a line break between quotes")
    return line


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

    def lines(name: Any) -> Dataset:
        found: Dataset = text_line_dataset(Dataset, name)
        return found.skip(1) if skipped else found

    def parse(line: Any) -> Any:
        return tuple(
            decode_csv(each(_whole_record, line), defaults, field_delim, na_value=na_value)
        )

    if names.static in ((), (1,)):
        records = lines(names)
    else:
        records = from_tensor_slices(Dataset, known("filenames", names).ravel()).flat_map(lines)
    return records.map(parse).retitled("CsvDatasetV2", Dataset)

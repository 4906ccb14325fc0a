"""`csv` and `json`."""

import csv
import json
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import allow, attribute
from pipeline_core.interpreter.calls import natives, unguarded
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.formatting import check_showable
from pipeline_core.interpreter.iteration import MeteredIterator, collect, iterate
from pipeline_core.interpreter.program_errors import Unprintable, call_real

_FORMAT = {"delimiter", "quotechar", "quoting", "lineterminator", "skipinitialspace", "fieldnames"}


def _open(kind: Callable[..., Any], target: Any, *names: Any, **options: Any) -> Any:
    if unknown := options.keys() - _FORMAT:
        raise Unsupported(f"the argument {min(unknown)} of csv")
    if names and kind in (csv.reader, csv.writer):
        raise Unsupported("a csv dialect")
    if len(names) > 1:
        raise Unsupported("further positional arguments of csv")
    if (given := names[0] if names else options.get("fieldnames")) is not None:
        options["fieldnames"] = collect(given)
        check_showable(options["fieldnames"])
    return call_real(kind, target, **options)


class Reader(MeteredIterator):
    def __next__(self) -> Any:
        row = super().__next__()
        execution().spend(len(row))
        return row

    @property
    def fieldnames(self) -> Any:
        return self._inner.fieldnames  # type: ignore[attr-defined]


class Writer(Unprintable):
    def __init__(self, kind: Callable[..., Any], file: Any, *args: Any, **options: Any) -> None:
        self._inner = _open(kind, SimpleNamespace(write=attribute(file, "write")), *args, **options)

    def writeheader(self) -> Any:
        return self._inner.writeheader()

    def writerow(self, row: Any, /) -> Any:
        row = row if isinstance(row, dict) else collect(row)
        check_showable(row)
        return call_real(self._inner.writerow, row)

    def writerows(self, rows: Any, /) -> None:
        for row in iterate(rows):
            self.writerow(row)


allow([Reader], {"fieldnames": None})
allow([Writer], {"writeheader writerow writerows": unguarded})
CSV = Module(
    "csv",
    natives(
        reader=lambda lines, /, **options: Reader(_open(csv.reader, iterate(lines), **options)),
        DictReader=lambda f, *a, **options: Reader(
            _open(csv.DictReader, iterate(f), *a, **options)
        ),
        writer=lambda file, /, **options: Writer(csv.writer, file, **options),
        DictWriter=lambda f, *names, **options: Writer(csv.DictWriter, f, *names, **options),
    )
    | {name: getattr(csv, name) for name in ("QUOTE_ALL", "QUOTE_MINIMAL", "QUOTE_NONNUMERIC")},
)


def _dumps(
    value: Any, /, *, indent: int | None = None, sort_keys: bool = False, ensure_ascii: bool = True
) -> Any:
    execution().reserve(max(indent or 0, 0))  # It is built even if no line is indented.
    check_showable(value, 2 + 4 * abs(indent or 0))
    return call_real(
        json.dumps, value, indent=indent, sort_keys=sort_keys, ensure_ascii=ensure_ascii
    )


def _loads(text: Any, /) -> Any:
    execution().spend(len(text) // 2)
    return call_real(json.loads, text)


def _dump(value: Any, file: Any, /, **options: Any) -> None:
    attribute(file, "write")(_dumps(value, **options))


JSON = Module(
    "json",
    natives(dumps=_dumps, loads=_loads, dump=_dump)
    | natives(load=lambda file, /: _loads(attribute(file, "read")())),
)

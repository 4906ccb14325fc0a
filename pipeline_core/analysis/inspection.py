"""What a TFRecord file holds: its records, their features, and a spec that parses them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from pipeline_core.analysis.record_stream import MAX_INFLATED, Damage, RecordStream
from pipeline_core.engine import messages
from pipeline_core.progress import Progress, silent

MAX_FEATURES = 1000
PREVIEWS = 3
DTYPES = {"int64_list": "int64", "float_list": "float32", "bytes_list": "string"}
_MAX_EXAMINED = 16 * 2**20  # Parsing copies a record several times.
_VALUES, _BYTES = 6, 24  # Shown in a preview.
# Looking at features is the slow part. In a large file, each record earns a look at one.
_FREE_LOOKS = 200_000


@dataclass
class Feature:
    name: str
    sequence: bool  # A feature list, with one feature for each step.
    records: int = 0  # Of those examined, how many have it.
    dtypes: list[str] = field(default_factory=list)
    lengths: tuple[int, int] | None = None  # Fewest and most values.
    steps: tuple[int, int] | None = None
    preview: dict[int, str] = field(default_factory=dict)  # By record, from 1.

    @property
    def dtype(self) -> str:
        return self.dtypes[0] if self.dtypes else "string"

    @property
    def scalar(self) -> bool:
        return not self.sequence and self.lengths == (1, 1) and len(self.dtypes) == 1

    def note(self, steps: Sequence[Any], record: int) -> None:
        self.records += 1
        self.steps = _widened(self.steps, len(steps)) if self.sequence else None
        for step in steps:
            dtype, values = values_of(step)
            self.lengths = _widened(self.lengths, len(values))
            if dtype and dtype not in self.dtypes:
                self.dtypes.append(dtype)
        if record <= PREVIEWS:
            shown = [_listed(values_of(step)[1], _VALUES) for step in steps[:3]]
            more = ["…"] * (len(steps) > 3)
            self.preview[record] = f"[{', '.join(shown + more)}]" if self.sequence else shown[0]


def _widened(bounds: tuple[int, int] | None, n: int) -> tuple[int, int]:
    return (n, n) if bounds is None else (min(bounds[0], n), max(bounds[1], n))


def values_of(feature: Any) -> tuple[str, Sequence[Any]]:
    kind = feature.WhichOneof("kind")
    return (DTYPES[kind], getattr(feature, kind).value) if kind else ("", ())


def _listed(values: Sequence[Any], most: int) -> str:
    return f"[{', '.join([*map(shown, values[:most]), *['…'] * (len(values) > most)])}]"


def shown(value: bytes | float | int) -> str:
    """Short, and with nothing in it that a terminal would obey."""
    if not isinstance(value, bytes):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    text = value[: 4 * _BYTES].decode(errors="replace")[:_BYTES]
    whole = len(text.encode()) >= len(value)
    if text.isprintable() and "\ufffd" not in text:
        return repr(text) + ("" if whole else f"… ({len(value):,} B)")
    return repr(value[:12]) + ("" if len(value) <= 12 else f"… ({len(value):,} B)")


@dataclass(frozen=True)
class Inspection:
    records: int = 0
    kind: str = "bytes"  # "Example", "SequenceExample" or "bytes".
    compression: str = ""  # As TFRecordDataset wants it.
    examined: int = 0  # The records whose features were looked at.
    opaque: int = 0  # Of those, how many are no message.
    sizes: tuple[int, int] | None = None  # Of the shortest and the longest record.
    features: Sequence[Feature] = ()
    preview: Sequence[str] = ()  # The first records as bytes.
    damage: Damage | None = None


def _message(record: bytes) -> Any | None:
    """Other protocol buffers parse too, but leave fields that an Example does not have."""
    if (message := messages.parse(record)) is None:
        return None
    size = message.ByteSize()
    message.DiscardUnknownFields()
    return message if message.ByteSize() == size else None


def _entries(message: Any) -> Iterator[tuple[str, bool, Sequence[Any]]]:
    for name, feature in message.context.feature.items():
        yield name, False, (feature,)
    for name, steps in message.feature_lists.feature_list.items():
        yield name, True, steps.feature


def inspect(
    file: IO[bytes],
    every: bool = False,
    max_inflated: int = MAX_INFLATED,
    progress: Progress = silent,
) -> Inspection:
    """Checks every checksum. Looks at the features of `every` record, or of an even sample."""
    stream, features = RecordStream(file, max_inflated, progress), dict[tuple[bool, str], Feature]()
    looks = examined = opaque = 0
    sizes, preview = None, []
    for record in stream:
        if sizes is None or not sizes[0] <= len(record) <= sizes[1]:
            sizes = _widened(sizes, len(record))
        if stream.count <= PREVIEWS:
            preview.append(shown(record))
        if len(record) > _MAX_EXAMINED or (looks > _FREE_LOOKS + stream.count and not every):
            continue
        message, examined, looks = _message(record), examined + 1, looks + 2
        opaque += message is None
        for name, sequence, steps in sorted(_entries(message)) if message else ():
            looks += 1 + len(steps)
            if (sequence, name) in features or len(features) < MAX_FEATURES:
                feature = features.setdefault((sequence, name), Feature(name, sequence))
                feature.note(steps, stream.count)
    found = [features[key] for key in sorted(features)] if opaque <= examined / 2 else []
    kind = "SequenceExample" if any(f.sequence for f in found) else "Example" if found else "bytes"
    return Inspection(
        stream.count,
        kind,
        stream.compression,
        examined,
        opaque,
        sizes,
        found,
        preview,
        stream.damage,
    )

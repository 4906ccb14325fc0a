"""What a TFRecord file holds: its records, their features, and a spec that parses them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from pipeline_core.engine import messages
from pipeline_core.progress import Progress, silent
from pipeline_core.records.record_stream import MAX_INFLATED, Damage, RecordStream

MAX_FEATURES = 1000
PREVIEWS = 3
DTYPES = {"int64_list": "int64", "float_list": "float32", "bytes_list": "string"}
MAX_EXAMINED = 16 * 2**20  # Parsing copies a record several times.
_EMPTY_VALUE = b"\x12\x00"  # Field 2 of a map entry, with a length of 0.
_VALUES, _BYTES = 6, 24  # Shown in a preview.
# Looking at features is the slow part. In a large file, each record earns a look at one.
_FREE_LOOKS = 200_000
_MOST_DIGESTS, _LONGEST_DIGESTED = 256, 2**13


@dataclass
class Variety:
    """How much a feature differs between records, judged until it has shown enough values."""

    records: int = 0
    digests: set[int] = field(default_factory=set)
    longest: int = 0  # In bytes, serialized.

    def note(self, feature: Any) -> None:
        if len(self.digests) < _MOST_DIGESTS and self.longest <= _LONGEST_DIGESTED:
            data = feature.SerializeToString()
            self.records += 1
            self.digests.add(zlib.crc32(data))
            self.longest = max(self.longest, len(data))


@dataclass
class Feature:
    name: str
    sequence: bool  # A feature list, with one feature for each step.
    records: int = 0  # Of those examined, how many have it.
    dtypes: list[str] = field(default_factory=list)
    lengths: tuple[int, int] | None = None  # Fewest and most values.
    steps: tuple[int, int] | None = None
    preview: dict[int, str] = field(default_factory=dict)  # By record, from 1.
    variety: Variety = field(default_factory=Variety)

    @property
    def dtype(self) -> str:
        return self.dtypes[0] if self.dtypes else "string"

    def note(self, steps: Sequence[Any], record: int) -> None:
        self.records += 1
        self.steps = _widened(self.steps, len(steps)) if self.sequence else None
        if not self.sequence:
            self.variety.note(steps[0])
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

    @property
    def may_fail_early(self) -> bool:
        """TensorFlow inflates ahead, so it can meet such damage while it reads a sound record."""
        problem = self.damage.problem if self.damage else ""
        return bool(self.compression) and problem in ("compression", "length", "payload")


def _entries(record: bytes) -> list[tuple[str, bool, Sequence[Any]]] | None:
    """Each feature's name, whether it is a list, and its steps. None if this is no Example."""
    if (message := messages.parse(record)) is None:
        return None
    # Other protocol buffers parse too, but leave fields that an Example does not have.
    size = message.ByteSize()
    message.DiscardUnknownFields()
    if message.ByteSize() != size:
        return None
    entries = [(name, False, (value,)) for name, value in message.context.feature.items()]
    if message.HasField("feature_lists"):
        entries += [(k, True, v.feature) for k, v in message.feature_lists.feature_list.items()]
    # Or their nested messages pass for names without values. TensorFlow's parser rejects those,
    # and wants even an empty value written out after its name.
    for name, sequence, steps in entries:
        empty = not steps if sequence else not steps[0].WhichOneof("kind")
        if empty and name.encode() + _EMPTY_VALUE not in record:
            return None
    return sorted(entries)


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
        if len(record) > MAX_EXAMINED or (looks > _FREE_LOOKS + stream.count and not every):
            continue
        entries, examined, looks = _entries(record), examined + 1, looks + 2
        opaque += entries is None
        for name, sequence, steps in entries or ():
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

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
# Examining features is the slow part. After so many, a file gets one more for each record, which
# spreads a sample evenly over the rest of it.
_FREE_FEATURES = 200_000
_MOST_DIGESTS, _LONGEST_DIGESTED = 256, 2**13


@dataclass
class Variety:
    """How much a feature differs between records, judged by the first few hundred values."""

    records: int = 0
    digests: set[int] = field(default_factory=set)
    longest: int = 0  # In bytes, serialized.
    enough: bool = False

    def add(self, feature: Any) -> None:
        data = feature.SerializeToString()
        self.records += 1
        self.digests.add(zlib.crc32(data))
        self.longest = max(self.longest, len(data))
        self.enough = len(self.digests) == _MOST_DIGESTS or self.longest > _LONGEST_DIGESTED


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

    def add(self, steps: Sequence[Any], record: int) -> None:
        self.records += 1
        if self.sequence:
            self.steps = _widened(self.steps, len(steps))
        elif not self.variety.enough:
            self.variety.add(steps[0])
        for step in steps:
            dtype, values = values_of(step)
            self.lengths = _widened(self.lengths, len(values))
            if dtype and dtype not in self.dtypes:
                self.dtypes.append(dtype)
        if record <= PREVIEWS:
            shown = [_listed(values_of(step)[1]) for step in steps[:3]]
            more = ["…"] * (len(steps) > 3)
            self.preview[record] = f"[{', '.join(shown + more)}]" if self.sequence else shown[0]


def _widened(bounds: tuple[int, int] | None, n: int) -> tuple[int, int]:
    if bounds is None:
        return n, n
    return bounds if bounds[0] <= n <= bounds[1] else (min(bounds[0], n), max(bounds[1], n))


def values_of(feature: Any) -> tuple[str, Sequence[Any]]:
    kind = feature.WhichOneof("kind")
    return (DTYPES[kind], getattr(feature, kind).value) if kind else ("", ())


def _listed(values: Sequence[Any]) -> str:
    more = ["…"] * (len(values) > _VALUES)
    return f"[{', '.join([*map(shown, values[:_VALUES]), *more])}]"


def shown(value: bytes | float | int) -> str:
    """A short text for a value, without control characters, which a terminal would obey."""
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
    opaque: int = 0  # Of those, how many are neither kind of Example.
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
    # A message that holds Examples also parses, as names without values. TensorFlow's parser
    # rejects those, and wants even an empty value written out after its name.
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
    stream = RecordStream(file, max_inflated, progress)
    features: dict[tuple[bool, str], Feature] = {}
    work = examined = opaque = 0  # Work is counted in features examined.
    sizes, preview = None, []
    for record in stream:
        sizes = _widened(sizes, len(record))
        if stream.count <= PREVIEWS:
            preview.append(shown(record))
        if len(record) > MAX_EXAMINED or (work > _FREE_FEATURES + stream.count and not every):
            continue
        entries, examined, work = _entries(record), examined + 1, work + 2
        opaque += entries is None
        for name, sequence, steps in entries or ():
            work += 1 + len(steps)
            feature = features.get((sequence, name))
            if feature is None and len(features) < MAX_FEATURES:
                feature = features[sequence, name] = Feature(name, sequence)
            if feature:
                feature.add(steps, stream.count)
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

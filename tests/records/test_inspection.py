import gzip
import io
import json
import struct
import zlib
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_core import run
from pipeline_core.cli import main
from pipeline_core.engine.messages import message_class
from pipeline_core.engine.tfrecord_format import masked_crc
from pipeline_core.mixing.labelling import labelling
from pipeline_core.records import description, inspection
from pipeline_core.records.inspection import inspect
from pipeline_core.records.parsing_spec import parsing_program
from pipeline_core.records.record_stream import RecordStream
from pipeline_core.text import Text
from tests.support.records import example, file

RECORDS = [example(label=[i % 2], box=[0.5, 1.5], tags=[b"a"] * (i + 1)) for i in range(3)]
PLAIN = file(RECORDS)
THIRD = len(file(RECORDS[:2]))
PACKED = {"": PLAIN, "GZIP": gzip.compress(PLAIN, mtime=0), "ZLIB": zlib.compress(PLAIN)}


def look(data, **options):
    return inspect(io.BytesIO(data), **options)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize("compression", PACKED)
def test_each_compression_is_recognised_and_the_spec_parses_the_file(compression):
    data = PACKED[compression] * 2  # Files are sometimes joined with cat.
    found = look(data)
    assert (found.records, found.kind, found.compression) == (6, "Example", compression)
    assert [(f.name, f.dtype, f.lengths) for f in found.features] == [
        ("box", "float32", (2, 2)),
        ("label", "int64", (1, 1)),
        ("tags", "string", (1, 3)),
    ]
    program = parsing_program(found, "it's 数据") + "print([int(e['label']) for e in dataset])"
    assert run(program, files={"it's 数据": data}).stdout == "[0, 1, 0, 0, 1, 0]\n"


def test_sequence_examples_and_lists_that_some_records_lack():
    data = file([example({"words": [[1], [2]]}, id=[1]), example(id=[2])])
    found = look(data)
    program = parsing_program(found, "f") + "print([s['words'].numpy().size for _, s in dataset])"
    assert (found.kind, run(program, files={"f": data}).stdout) == ("SequenceExample", "[2, 0]\n")


@pytest.mark.parametrize("record", [b"hello", b"\x18\x01", b"", b"\n\x03abc"])
def test_other_records_are_opaque(record):
    found = look(file([record]))
    assert (found.records, found.kind, found.features) == (1, "bytes", [])


def nested(record):
    """As field 1 of another message."""
    return message_class("BytesList")(value=[record]).SerializeToString()


@pytest.mark.parametrize("features", [{"a": [1]}, {"a": [1], "b": [b"x"]}])
def test_a_message_that_holds_examples_is_opaque(features):
    inner = nested(example(**features))
    records = [inner, inner * 2, inner + b"\x12" + inner[1:]]
    found = look(file(records))
    assert (found.records, found.opaque, found.kind, found.features) == (3, 3, "bytes", [])


def test_features_without_values_are_still_features():
    found = look(file([example({"steps": []}, **{"\nname": []})]))
    assert (found.kind, [f.name for f in found.features]) == (
        "SequenceExample",
        ["\nname", "steps"],
    )


@pytest.mark.parametrize(
    ("data", "count"),
    [
        (PLAIN[:-1], 2),
        (file([example(a=[1]), example(a=[0.5])]), 2),
    ],
    ids=["damaged", "no feature keeps its type"],
)
def test_the_program_reads_what_can_be_read(data, count):
    program = parsing_program(look(data), "f") + "print(sum(1 for _ in dataset))"
    assert run(program, files={"f": data}).stdout == f"{count}\n"


def test_the_program_skips_records_that_are_no_examples():
    programs = [parsing_program(look(file(RECORDS + more)), "f") for more in ([], [b"hello"])]
    assert ["ignore_errors()" in program for program in programs] == [False, True]


@pytest.mark.parametrize("data", [b"", gzip.compress(b"", mtime=0)])
def test_an_empty_file_is_sound(data):
    assert (look(data).records, look(data).damage) == (0, None)


def header(length):
    return struct.pack("<Q", length) + masked_crc(struct.pack("<Q", length))


@pytest.mark.parametrize(
    ("data", "damage"),
    [
        (flipped(PLAIN, THIRD + 2), ("length", 3, THIRD)),
        (flipped(PLAIN, THIRD + 20), ("payload", 3, THIRD)),
        (PLAIN[: THIRD + 5], ("cut", 3, THIRD)),
        (PLAIN[:-1], ("cut", 3, THIRD)),
        (PLAIN[:THIRD] + header(2**60), ("long", 3, THIRD)),
        (b"area,floor,rent\n1,2,3\n", ("foreign", 1, 0)),
        (b"x y z\n1 2 3\n4 5 6\n", ("foreign", 1, 0)),
        (gzip.compress(b"area,floor,rent\n", mtime=0), ("foreign", 1, 0)),
        (PACKED["GZIP"][:-4], ("cut", 4, len(PLAIN))),
        (flipped(PACKED["ZLIB"], len(PACKED["ZLIB"]) - 1), ("compression", 4, len(PLAIN))),
    ],
)
def test_damage_is_located_and_the_records_before_it_are_kept(data, damage):
    stream = RecordStream(io.BytesIO(data))
    assert (list(stream), stream.damage) == (RECORDS[: damage[1] - 1], damage)
    assert f"Record {damage[1]}, at byte {damage[2]}" in description.damage(look(data), Text("en"))


def test_inflating_stops_at_the_limit():
    found = look(gzip.compress(file([bytes(1000)] * 100)), max_inflated=5000)
    assert (found.records, found.damage.problem) == (4, "inflated")


def test_records_larger_than_a_piece_survive_inflating():
    records = [Random(0).randbytes(700_000), bytes(3_000_000), b"end"]
    assert list(RecordStream(io.BytesIO(gzip.compress(file(records), 1)))) == records


def test_a_large_file_is_sampled_to_its_end_and_says_so(monkeypatch):
    monkeypatch.setattr(inspection, "_FREE_FEATURES", 10)
    data = file([example(early=[1])] * 200 + [example(late=[1])] * 20)
    found = look(data)
    assert [feature.name for feature in found.features] == ["early", "late"]
    assert f"{found.examined} of the records" in description.summary(found, Text("en"))[1]
    assert look(data, every=True).examined == 220


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.sampled_from(list(PACKED.values())) | st.lists(st.binary(), max_size=3).map(file),
    st.integers(0, 300),
    st.integers(0, 4),
    st.binary(max_size=4),
)
def test_any_bytes_give_a_description(data, at, removed, inserted):
    found = look(data[:at] + inserted + data[at + removed :])
    for lang in ("en", "zh"):
        said = [*description.summary(found, Text(lang)), description.damage(found, Text(lang))]
        assert all(line.isprintable() for line in said + found.preview)
    assert found.damage is None or found.damage.record == found.records + 1


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, len(RECORDS[2]) - 1), st.integers(0, 255))
def test_a_mangled_message_with_a_good_checksum_still_gives_a_program(at, byte):
    found = look(file([RECORDS[2][:at] + bytes([byte]) + RECORDS[2][at + 1 :]]))
    assert run(parsing_program(found, "f") + "print()").outcome == "ok"


def test_labels_come_in_stored_order_across_files():
    second = gzip.compress(file([example(label=[-5]), example(other=[1])]))
    found = labelling([PLAIN, b"", second], "label")
    assert (found.names, found.shard_sizes) == (("-5", "0", "1", "–"), (3, 0, 2))
    assert np.frombuffer(found.labels, np.int32).tolist() == [1, 2, 1, 0, 3]


def test_the_command_keeps_names_as_text_and_fails_on_damage(tmp_path):
    path = tmp_path / "train-00000 (1)"
    path.write_bytes(file([example(**{"\x1b[2J": [b"\x1b[31m"]})] * 2)[:-1])
    done = CliRunner().invoke(main, ["inspect", str(path)], color=True)
    assert (done.exit_code, "\x1b" in done.output) == (1, False)
    answer = json.loads(CliRunner().invoke(main, ["inspect", str(path), "--json"]).stdout)
    assert (answer["records"], answer["kind"], answer["damage"]["record"]) == (1, "Example", 2)

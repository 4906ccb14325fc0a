"""Bytes measured on TensorFlow 2.22."""

import pytest

from pipeline_core import run
from pipeline_core.engine import limits
from pipeline_core.engine import tfrecord_format as records
from pipeline_core.engine.errors import DataLossError, Limit, NotFoundError
from pipeline_core.engine.file_formats import Format
from pipeline_core.engine.files import Files
from pipeline_core.engine.graph import Site

TWO = records.frame(b"abc") + records.frame(b"defg")


def read(data, compression=""):
    files = Files()
    files["f"] = data
    file_format = Format(Site(0, 0), compression)
    return list(file_format.records(file_format.load(files, b"f")))


def test_framing():
    assert records.masked_crc(b"123456789")[::-1].hex() == "c78ab0e5"
    assert records.frame(b"abc").hex() == "0300000000000000b099490e6162636e57f121"
    assert records.frame(b"").hex() == "000000000000000029039807d8ea82a2"


@pytest.mark.parametrize("size", range(19, 31))
def test_a_cut_inside_a_header_is_the_end(size):
    assert read(TWO[:size]) == [b"abc"]


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (TWO[:33], "truncated record at 19"),
        (TWO[:20] + b"!" + TWO[21:], "corrupted record at 19"),
        (TWO[:-1] + b"!", "corrupted record at 31"),
        (records.deflate(TWO, "GZIP"), "corrupted record at 0"),
    ],
)
def test_damage_is_reported_at_its_offset(data, text):
    with pytest.raises(DataLossError) as caught:
        read(data)
    assert caught.value.text == text


def test_compressed_streams():
    packed = records.deflate(TWO, "GZIP")
    assert packed[:10].hex() == "1f8b0800000000000003"
    assert read(packed * 2, "GZIP") == [b"abc", b"defg"] * 2
    assert read(packed[:-8], "GZIP") == read(TWO, "gzip") == [b"abc", b"defg"]
    for data, compression in ((packed, "ZLIB"), (TWO, "GZIP"), (packed[:-5] + b"!!!!!", "GZIP")):
        with pytest.raises(DataLossError):
            read(data, compression)


def test_inflating_is_capped(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY", 10**6)
    with pytest.raises(Limit):
        records.inflate(records.deflate(bytes(2 * 10**6), "ZLIB"), "ZLIB")


def test_a_missing_file_is_noted():
    files = Files()
    with pytest.raises(NotFoundError):
        records.contents(files, b"none")
    assert files.missing == [b"none"]


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        (
            "'a'].int64_list.value.extend([1, 300, -1])",
            "0a180a160a016112111a0f0a0d01ac02" + "ff" * 9 + "01",
        ),
        ("'f'].float_list.value.append(1.5)", "0a0f0a0d0a0166120812060a040000c03f"),
        ("'s'].bytes_list.value.append(b'hi')", "0a0d0a0b0a017312060a040a026869"),
    ],
)
def test_serialized_examples(feature, expected):
    source = (
        f"e = tf.train.Example()\ne.features.feature[{feature}\nprint(e.SerializeToString().hex())"
    )
    assert run("import tensorflow as tf\n" + source).stdout == expected + "\n"

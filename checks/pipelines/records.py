"""TFRecord files, read by a dataset or a reader, and parsed rightly or wrongly."""

from random import Random

from checks.pipelines import pieces
from checks.pipelines.batchers import batcher, producer_options
from checks.pipelines.pieces import block, chance, guarded

# A list's field and class, its dtype, the values of record i, and a default.
_KINDS = [
    ("int64_list", "Int64List", "int64", "i * 100 - 300 + k", "-1"),
    ("float_list", "FloatList", "float32", "i / 10 + k", "0.5"),
    ("bytes_list", "BytesList", "string", 'f"w{i}{k}".encode()', '"none"'),
]


def _writer_and_parser(rng: Random, files: dict[str, list[int]], sequence: bool) -> list[str]:
    field, kind, dtype, value, default = rng.choice(_KINDS)
    width = rng.randint(1, 2)
    values = f"tf.train.{kind}(value=[{value} for k in range({width})])"
    context = '{"feature": {"z": feature(i), "a": feature(i + 1)}}'
    message = f"tf.train.Example(features={context})"
    if sequence:
        steps = '{"feature_list": {"s": {"feature": [feature(j) for j in range(i % 3)]}}}'
        message = f"tf.train.SequenceExample(context={context}, feature_lists={steps})"
    write = block("for i in ids", f"writer.write({message}.SerializeToString())")

    dtype = "int64" if chance(rng, 5) else dtype
    shape = rng.choice([[3]] if chance(rng, 4) else [[width], [] if width == 1 else [1, 2]])
    wanted = [f'"{key}": tf.io.FixedLenFeature({shape}, tf.{dtype})' for key in "za"]
    if chance(rng, 25):
        wanted[1] = (
            f'"m": tf.io.FixedLenFeature([], tf.{dtype}, {rng.choice([default] * 4 + [""])})'
        )
    features = f"{{{', '.join(wanted)}}}"
    parse = [f"return tf.io.parse_single_example(record, {features})"]
    if sequence:
        key, lenient = "t" if chance(rng, 15) else "s", chance(rng, 50)
        lists = f'{{"{key}": tf.io.FixedLenSequenceFeature({shape}, tf.{dtype}, {lenient})}}'
        parse = [
            f"context, lists = tf.io.parse_single_sequence_example(record, {features}, {lists})",
            f'return {{"z": context["z"], "list": lists["{key}"]}}',
        ]
    return [
        block("def feature(i)", f"return tf.train.Feature({field}={values})"),
        block(
            f"for name, ids in {files}.items()",
            block("with tf.io.TFRecordWriter(name) as writer", write),
        ),
        block("def parse(record)", *parse),
    ]


def pipeline(rng: Random) -> str:
    files = {
        name: [3 * index + k for k in range(rng.randint(0 if index else 1, 3))]
        for index, name in enumerate("ABC"[: rng.randint(1, 3)])
    }
    names = list(files) + ["missing"] * chance(rng, 6)
    sequence, way = chance(rng, 50), rng.choice(["eager", "iterator", "reader", "batcher"])
    lines = [pieces.EAGER] if way == "eager" else pieces.graph_opening(rng)
    lines += _writer_and_parser(rng, files, sequence)
    if way in ("eager", "iterator"):
        stages = [".shuffle(3, seed=5)", ".repeat(2)", ".map(parse)"]
        stages = [stage for stage in stages if "map" in stage or chance(rng, 40)]
        stages += [rng.choice([".padded_batch(2)", ".batch(2)"])] * chance(rng, 50)
        lines.append(f"dataset = tf.data.TFRecordDataset({names}){''.join(stages)}")
    if way == "eager":
        lines.append(block("for example in dataset", "print(example)"))
    elif way == "iterator":
        loop = block("for _ in range(8)", "print(sess.run(example))")
        lines.append("example = tf.data.make_one_shot_iterator(dataset).get_next()")
        lines.append(block("with tf.Session() as sess", guarded(loop)))
    else:
        lines.append(f"names = tf.train.string_input_producer({names}{producer_options(rng)})")
        lines.append("key, record = tf.TFRecordReader().read(names)")
        fetch = "[key, parse(record)]"
        if way == "batcher":
            inputs = ["parse(record)"] + ["parse(tf.TFRecordReader().read(names)[1])"] * chance(
                rng, 30
            )
            fetch = batcher(rng, inputs, ragged=sequence)
        lines += [f"example = {fetch}", pieces.session_with_runners(rng, "example")]
    return "\n".join(lines) + "\n"

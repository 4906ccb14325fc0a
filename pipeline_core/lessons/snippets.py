"""Pieces of program text that several lessons share."""

from textwrap import indent

from pipeline_core.lessons.settings import Values

WIDTH = 78  # What the program pane shows without scrolling.

V1 = "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\n"
V2 = "import numpy as np\nimport tensorflow as tf\n"


def call(head: str, *arguments: str, **keywords: object) -> str:
    """A call, wrapped to fit the pane."""
    words = [*arguments, *(f"{name}={value}" for name, value in keywords.items())]
    if len(whole := f"{head}({', '.join(words)})") <= WIDTH:
        return whole
    lines = [f"{head}(", "   "]
    for word in words:
        if len(lines[-1]) + len(word) + 2 > WIDTH:
            lines.append("   ")
        lines[-1] += f" {word},"
    return "\n".join(lines).removesuffix(",") + ")"


def table(rows: int) -> str:
    return f"rows = [[4 * r + c + 1 for c in range(4)] for r in range({rows})]"


def batcher(function: str, tensors: str, values: Values, **more: object) -> str:
    """`batch` or `batch_join`, or its shuffling sibling."""
    keywords = {name: values[name] for name in ("batch_size", "capacity", "enqueue_many")} | more
    if values["shuffle"]:
        function = f"shuffle_{function}"
        keywords |= {name: values[name] for name in ("min_after_dequeue", "seed")}
    if values["allow_smaller_final_batch"]:
        keywords["allow_smaller_final_batch"] = True
    return call(f"batch = tf.train.{function}", tensors, **keywords)


def fetch(batches: int | None, body: str = "print(sess.run(batch))") -> str:
    """Fetch so many batches, or for None, until the data ends."""
    if batches is None:
        loop = indent(f"while True:\n{indent(body, '    ')}", "    ")
        return f'try:\n{loop}\nexcept tf.errors.OutOfRangeError:\n    print("OutOfRangeError")'
    return body if batches == 1 else f"for _ in range({batches}):\n{indent(body, '    ')}"


def session(body: str, epochs: bool, initialize: bool = True, start: bool = True) -> str:
    def line(text: str, kept: bool) -> str:
        return text if kept else f"# Forgotten: {text}"

    lines = [
        "coord = tf.train.Coordinator()",
        line("tf.train.start_queue_runners(sess, coord)", start),
        body,
        "coord.request_stop()",
        "coord.join()",
    ]
    if epochs:
        lines.insert(0, line("sess.run(tf.local_variables_initializer())", initialize))
    return "with tf.Session() as sess:\n" + indent("\n".join(lines), "    ")


def shards(n: int, files: int) -> dict[str, list[int]]:
    """The numbers 1 to n, dealt to files in consecutive blocks."""
    ends = [-(-n * index // files) for index in range(files + 1)]
    return {
        f"{'ABCDEF'[index]}.rec": list(range(ends[index] + 1, ends[index + 1] + 1))
        for index in range(files)
    }


def literal(name: str, mapping: dict[str, list[int]] | dict[str, list[str]]) -> str:
    entries = [f"{key!r}: {value}".replace("'", '"') for key, value in mapping.items()]
    if len(whole := f"{name} = {{{', '.join(entries)}}}") <= WIDTH:
        return whole
    return "\n".join([f"{name} = {{", *(f"    {entry}," for entry in entries), "}"])


def captions(n: int, files: int) -> str:
    """Writes image captions as SequenceExamples, and defines `parse` to read one back."""
    return f"""\
def ints(value):
    return tf.train.Feature(int64_list=tf.train.Int64List(value=[value]))

{literal("shards", shards(n, files))}
for name, ids in shards.items():
    with tf.io.TFRecordWriter(name) as writer:
        for i in ids:
            words = [ints(10 * i + k) for k in range(1, 2 + i % 3)]
            writer.write(tf.train.SequenceExample(
                context={{"feature": {{"id": ints(i)}}}},
                feature_lists={{"feature_list": {{"words": {{"feature": words}}}}}},
            ).SerializeToString())

def parse(record):
    context, sequence = tf.io.parse_single_sequence_example(
        record, {{"id": tf.io.FixedLenFeature([], tf.int64)}},
        {{"words": tf.io.FixedLenSequenceFeature([], tf.int64)}})
    return context["id"], sequence["words"]
"""


def record_queue(name: str, values: Values, compression: str = "") -> str:
    """File names, one reader thread, and a queue of serialized records."""
    epochs, capacity = values["num_epochs"], values["capacity"]
    producer = call(
        "names = tf.train.string_input_producer",
        "list(shards)",
        num_epochs=epochs,
        shuffle=False,
        capacity=values["files"],
    )
    queue = call(f"{name} = tf.FIFOQueue", capacity=capacity, dtypes="[tf.string]")
    options = f'options=tf.io.TFRecordOptions("{compression}")' if compression else ""
    if values["shuffle"]:
        queue = call(
            f"{name} = tf.RandomShuffleQueue",
            capacity=capacity,
            min_after_dequeue=values["min_after_dequeue"],
            dtypes="[tf.string]",
            seed=values["seed"],
        )
    return f"""\
{producer}
_, record = tf.TFRecordReader({options}).read(names)
{queue}
runner = tf.train.QueueRunner({name}, [{name}.enqueue([record])])
tf.train.add_queue_runner(runner)"""


def numbers(n: int) -> str:
    return f"data = np.arange(1, {n + 1}, dtype=np.int32)"


def shuffle_call(values: Values) -> str:
    seed = "" if values["seed"] is None else f", seed={values['seed']}"
    again = "" if values["reshuffle_each_iteration"] else ", reshuffle_each_iteration=False"
    return f"shuffle({values['buffer_size']}{seed}{again})"

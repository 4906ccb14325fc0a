"""Small random programs whose threads race, for comparing one search with another."""

from random import Random
from textwrap import indent

OPENING = "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\n"
_FILES = """\
for name, lines in ("A", "1\\n2"), ("B", "{}"):
    with open(name, "w") as file:
        file.write(lines)
"""


_SHOW = """\
def show(fetch):
    try:
        print(sess.run(fetch))
    except tf.errors.OpError as error:
        print(type(error).__name__)"""


def program(seed):
    rng = Random(seed)
    pick = rng.choice
    epochs = pick([1, 1, None])
    options = f"num_epochs={epochs}, shuffle={pick([False] * 4 + [True])}, capacity={pick([1, 2])}"
    source = pick(["range", "range", "files", "constants", "two"])
    lines = [f"first = tf.train.range_input_producer({pick([2, 3])}, {options})"]
    one = pick(["first.dequeue()"] * 3 + ["6 // (2 - first.dequeue())"])
    inputs = [f"[{one}]"] * pick([1, 2, 2])
    if source == "files":
        lines = [
            _FILES.format(pick(["3", "3", "x"])),
            f"first = tf.train.string_input_producer(['A', 'B'], {options})",
            "shared = tf.TextLineReader()",
        ]
        reader = pick(["shared", "tf.TextLineReader()"])
        inputs = [f"[tf.strings.to_number({reader}.read(first)[1], tf.int32)]"] * 2
    elif source == "constants":
        inputs = [*inputs[:1], "[7]"]
    elif source == "two":
        lines.append("second = tf.train.range_input_producer(2, 1, False, capacity=1)")
        inputs = pick(
            [
                ["[first.dequeue()]", "[second.dequeue()]"],
                ["[first.dequeue() * 5 + second.dequeue()]"],
            ]
        )
    capacity = pick([1, 2])
    queue = pick([f"FIFOQueue({capacity},"] * 3 + [f"RandomShuffleQueue(2, {capacity - 1},"])
    seeded = ", seed=3" * (queue[0] == "R" and pick([0, 1]))
    lines.append(f"last = tf.{queue} tf.int32, [[]]{seeded})")
    same = f"[last.enqueue({inputs[0]})] * {len(inputs)}"
    ops = (
        same
        if len(set(inputs)) == 1 and pick([0, 1])
        else f"[{', '.join(f'last.enqueue({i})' for i in inputs)}]"
    )
    lines.append(f"tf.train.add_queue_runner(tf.train.QueueRunner(last, {ops}))")
    fetches = ["last.dequeue()", "last.dequeue_many(2)", "last.dequeue_up_to(2)"] * 3
    fetches += [
        "last.size()",
        "first.size()",
        "first.dequeue()",
        "last.is_closed()",
        "last.close()",
    ]
    requests = [f"show({fetch})" for fetch in rng.choices(fetches, k=2)]
    requests += pick([[]] * 6 + [["print(coord.should_stop())"], ["print(threads[-2].is_alive())"]])
    stop = pick(
        [["coord.request_stop()"]] * 8 + [[], ["coord.request_stop()", "show(last.size())"]]
    )
    body = [
        "sess.run(tf.local_variables_initializer())",
        "coord = tf.train.Coordinator()",
        "threads = tf.train.start_queue_runners(sess, coord)",
        *requests,
        *stop,
    ]
    lines += [_SHOW, "with tf.Session() as sess:"]
    lines += [
        indent("\n".join(body), "    "),
        pick(["    coord.join(threads)"] * 5 + ["coord.join(threads)", ""]),
    ]
    return OPENING + "\n".join(lines) + "\n"

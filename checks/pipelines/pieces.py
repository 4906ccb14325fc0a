"""Bits of program text that the generators share."""

from random import Random
from textwrap import indent

EAGER = "import numpy as np\nimport tensorflow as tf"


def chance(rng: Random, percent: int) -> bool:
    return rng.randrange(100) < percent


def size(rng: Random, high: int, *odd: int) -> int:
    """From 1 to `high`, and now and then one of the `odd` values."""
    return rng.choice(odd) if odd and chance(rng, 5) else rng.randint(1, high)


def seed(rng: Random) -> int:
    return rng.choice([0, -1, 2**31 - 1, 2**40 + 3]) if chance(rng, 15) else rng.randrange(100)


def seed_argument(rng: Random) -> str:
    return f", seed={seed(rng)}" if chance(rng, 75) else ""


def graph_opening(rng: Random) -> list[str]:
    switch = rng.choice(["disable_v2_behavior", "disable_eager_execution"])
    lines = ["import numpy as np", "import tensorflow.compat.v1 as tf", f"tf.{switch}()"]
    return lines + [f"tf.set_random_seed({seed(rng)})"] * chance(rng, 60)


def block(head: str, *body: str) -> str:
    return f"{head}:\n" + indent("\n".join(body), "    ")


def guarded(*body: str, catch: str = "OpError") -> str:
    handler = block(f"except tf.errors.{catch} as error", "print(type(error).__name__)")
    return f"{block('try', *body)}\n{handler}"


def session_with_runners(rng: Random, fetch: str) -> str:
    loop = block(f"for _ in range({rng.randint(1, 8)})", f"print(repr(sess.run({fetch})))")
    return block(
        "with tf.Session() as sess",
        *["sess.run(tf.local_variables_initializer())"] * chance(rng, 96),
        "coord = tf.train.Coordinator()",
        "threads = tf.train.start_queue_runners(sess, coord)",
        guarded(loop, catch="OutOfRangeError"),
        "coord.request_stop()",
        "coord.join(threads)",
    )

"""Chains of tensor operations, run eagerly, in a function given to map, or in a session."""

from random import Random

from checks.pipelines.pieces import EAGER, block, chance
from pipeline_core.tf.names import all_exports

# `{n}` is a small number, `{i}` an index or an axis, and `{f}` a fraction.
_STEPS = (
    """
x + {n}; {n} - x; x * x; x // {n}; x % {n}; x / {n}; -x; abs(x); x * {f}; x - {f}; x / {f}
x[{i}]; x[{i}:]; x[..., :{n}]; x[::-1]; x[None]; x[:, {i}]; x[tf.size(x) % 2:]
tf.cast(x, tf.float32); tf.cast(x, tf.float32); tf.cast(x > {n}, tf.int32); tf.square(x)
tf.reshape(x, [-1]); tf.reshape(x, [{n}, -1]); tf.reshape(x, [tf.shape(x)[0], -1]); tf.shape(x)
tf.expand_dims(x, {i}); tf.transpose(x); tf.stack([x, x], {i}); tf.concat([x, x], {i})
tf.reduce_sum(x, {i}); tf.reduce_max(x); tf.reduce_mean(x); tf.argmax(x, {i}); tf.zeros_like(x)
tf.gather(x, [0, 1]); tf.maximum(x, {n}); tf.tile(tf.reshape(x, [-1]), [{n}]); tf.reverse(x, [0])
tf.where(x > {n}, x, -x); tf.split(x, 2)[1]; tf.pad(tf.reshape(x, [-1]), [[{n}, 1]])
tf.fill([tf.size(x)], {n}); tf.range(tf.size(x)); tf.clip_by_value(x, 1, {n})
""".strip()
    .replace("\n", "; ")
    .split("; ")
)


def chain(rng: Random) -> str:
    shape = [rng.choice([2, 2, 3, 4]) for _ in range(rng.randint(1, 3))]
    dtype = rng.choice(["int32", "int64", "float32"])
    data = f"(np.arange(np.prod({shape})) * 7 % 23 - 5).astype('{dtype}').reshape({shape})"
    steps = [
        "x = " + step.format(n=rng.randint(1, 4), i=rng.randint(-1, 1), f=rng.choice([0.5, 0.3]))
        for step in rng.sample(_STEPS, rng.randint(1, 4))
    ]
    opened = [None if chance(rng, 30) else size for size in shape]
    endings = [
        "print(f(tf.constant(data)))",
        "ds = tf.data.Dataset.from_tensors(data).map(f)\nprint(ds.element_spec, list(ds))",
        block(
            "with tf.compat.v1.Session() as sess",
            f"q = tf.queue.PaddingFIFOQueue(1, '{dtype}', [{opened}])",
            "y = f(q.dequeue())",
            "print(y.shape, y.dtype)",
            "sess.run(q.enqueue(data))",
            "print(repr(sess.run(y)))",
        ),
    ]
    function = block("def f(x)", *steps, "return x")
    return "\n".join([EAGER, f"data = {data}", function, rng.choice(endings)]) + "\n"


def names(rng: Random) -> str:
    """ExposedSequence names exist, and those listed only for version 1 are gone from version 2."""
    lines = [EAGER]
    for path in rng.sample(sorted(all_exports()), 40):
        lines.append(f"tf.{path}")
        name = path.removeprefix("compat.v1.")
        module = name.rpartition(".")[0]
        if name not in all_exports() and module in ("", "io", "train", "data", "random", "dtypes"):
            lines += [
                block("try", f"tf.{name}"),
                block("except AttributeError", f"print('{name}')"),
            ]
    return "\n".join(lines) + "\n"

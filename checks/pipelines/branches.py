"""tf.data pipelines that merge, nest and share datasets. Each step gives a dataset of numbers."""

from random import Random

from checks.pipelines import pieces
from checks.pipelines.pieces import EAGER, block, chance, guarded, seed_argument, size


def _shuffle(rng: Random) -> str:
    again = ", reshuffle_each_iteration=False" * chance(rng, 20)
    return f"shuffle({size(rng, 8)}{seed_argument(rng)}{again})"


def _inner(rng: Random) -> str:
    """A function from a number to a dataset."""
    source = rng.choice(["D.range(x % 4)", "D.range(x, x + 3)", "D.from_tensors(x).repeat(2)"])
    steps = [_shuffle(rng), "map(lambda y: 10 * x + y)", "repeat(2)", "take(x % 3)", "cache()"]
    return ".".join([f"lambda x: {source}", *rng.sample(steps, rng.randint(0, 2))])


def _step(rng: Random, own: str, other: str, n: str) -> str:
    """`n` is a small size: a number, or a placeholder."""
    drop, cycle = rng.choice([False, True]), size(rng, 4)
    calls = rng.choice([None, None, 1, cycle, -1])
    window = f"window({n}, {rng.choice([None, 1, 2, 4])}, {size(rng, 2)}, {drop})"
    steps = [
        *[_shuffle(rng)] * 4,
        *[f"repeat({size(rng, 3)})"] * 2,
        *(f"take({n})", f"skip({n})", f"shard({cycle}, {rng.randrange(cycle)})", "cache()"),
        *(f"prefetch({rng.choice([-1, 0, 1, 3])})", "enumerate(1).map(lambda i, x: i * x)"),
        *(f"map(lambda x: x + {n}, {calls})", "map(lambda x: x % 3).unique()"),
        f"filter(lambda x: x % {n} > 0)",
        f"take_while(lambda x: x < {size(rng, 12)})",
        f"batch({n}, {drop}).unbatch()",
        f"batch({n}).{_shuffle(rng)}.flat_map(D.from_tensor_slices)",
        f"{window}.flat_map(lambda w: w.batch(9)).map(tf.reduce_sum)",
        f"{window}.interleave(lambda w: w, {cycle})",
        f"flat_map({_inner(rng)})",
        f"interleave({_inner(rng)}, {cycle}, {n}, {calls})",
        f"take(2).flat_map(lambda _: {other})",
        f"group_by_window(lambda x: x % 3, lambda _, group: group, {n})",
        "scan(np.int64(0), lambda total, x: (total + x, total))",
        *[f"concatenate({other})"] * 2,
    ]
    if chance(rng, 12):
        return f"D.zip(({own}, {other})).map(lambda x, y: 100 * x + y)"
    return f"{own}.{rng.choice(steps)}"


def _datasets(rng: Random, sizes: list[str]) -> tuple[list[str], list[str]]:
    """The lines that build them, and their names."""
    lines = ["D = tf.data.Dataset", f"d0 = D.range({size(rng, 9, 0)})", "d1 = D.range(20, 24)"]
    names = ["d1", "d0"]
    for number in range(2, rng.randint(4, 8)):
        own = names[-1] if chance(rng, 80) else rng.choice(names)
        lines.append(f"d{number} = {_step(rng, own, rng.choice(names), rng.choice(sizes))}")
        names.append(f"d{number}")
    return lines, names


def eager(rng: Random) -> str:
    lines, names = _datasets(rng, ["1", "2", "3", "5"])
    for name in (names[-1], *rng.choices(names[2:], k=2), names[-1]):
        readings = [
            *[f"print(*{name}.as_numpy_iterator())"] * 5,
            f"print({name}, {name}.cardinality())",
            f"print(next(iter({name}), None))",
            f"print({name}.reduce(np.int64(0), lambda total, x: (7 * total + x) % 9973))",
        ]
        lines.append(rng.choice(readings))
    seeding = [f"tf.random.set_seed({pieces.seed(rng)})"] * chance(rng, 85)
    return "\n".join([EAGER, *seeding, *lines]) + "\n"


def fed(rng: Random) -> str:
    lines, names = _datasets(rng, ["n", "n", "2", "3"])
    lines.append(f"it = tf.data.make_initializable_iterator({names[-1]}.batch(6))")
    lines.append("element = it.get_next()")
    rounds = [
        guarded(
            f"sess.run(it.initializer, {{n: {size(rng, 4)}}})",
            block("for _ in range(12)", "print(sess.run(element))"),
        )
        for _ in range(2)
    ]
    opening = [*pieces.graph_opening(rng), "n = tf.placeholder(tf.int64, [])"]
    return "\n".join([*opening, *lines, block("with tf.Session() as sess", *rounds)]) + "\n"

"""tf.data pipelines, read several times over, since that is where shuffles and caches differ."""

from random import Random

from checks.pipelines import pieces
from checks.pipelines.pieces import EAGER, block, chance, guarded, seed_argument, size

# What a map may do to each structure, and the structure that results.
_MAPS = {
    "scalar": [
        ("x: x", "scalar"),
        ("x: x * 3 - 7", "scalar"),
        ("x: x % 4", "scalar"),
        ("x: (x + 9) // (x - 3)", "scalar"),
        ("x: (x - 5) // (2 - 5)", "scalar"),
        ("x: (x, x + 1)", "pair"),
        ("x: [x, 1.5]", "pair"),
        ('x: {"y": x, "x": x * 2}', "dict"),
        ("x: tf.fill([x % 3 + 1], x)", "vector"),
    ],
    "vector": [
        ("x: x", "vector"),
        ("x: x[1:]", "vector"),
        ("x: x + 1", "vector"),
        ("x: (tf.size(x), x)", "pair"),
        ("x: tf.reduce_sum(x)", "scalar"),
    ],
    "pair": [
        ("x, y: (x, y)", "pair"),
        ("x, y: (y, x)", "pair"),
        ("x, y: {'y': x, 'x': y}", "dict"),
    ],
    "dict": [("d: d", "dict"), ("d: (d['x'], d['y'])", "pair"), ("d: d['y']", "other")],
    "other": [("x: x", "other"), ("x: (x, 'tag')", "pair")],
}


class Pipeline:
    def __init__(self, rng: Random, name: str) -> None:
        self.rng, self.name, self.endless = rng, name, False
        n = size(rng, 9, 0)
        slices = "from_tensor_slices({})".format
        source, self.kind = rng.choice(
            [
                *[(f"range({n})", "scalar")] * 4,
                (f"range({n + 4}, 2, {rng.choice([-1, -2, 1])})", "scalar"),
                (slices(f"np.arange({n}, dtype=np.int32)"), "scalar"),
                (slices(f"np.arange({2 * n}).reshape({n}, 2)"), "vector"),
                (slices([k / 10 for k in range(n)]), "other"),
                (slices(list("abcdefghi"[:n])), "other"),
                (slices((list(range(n)), list("abcdefghi"[:n]))), "pair"),
                (slices({"y": list(range(n)), "x": [k % 2 == 0 for k in range(n)]}), "dict"),
            ]
        )
        self.lines = [f"{name} = tf.data.Dataset.{source}"]

    def grow(self, most: int) -> None:
        for _ in range(self.rng.randint(1, most)):
            self.lines.append(f"{self.name} = {self.name}.{self._stage()}")

    def _stage(self) -> str:
        rng = self.rng
        stage = rng.choice(
            ["shuffle"] * 4 + ["repeat"] * 3 + ["batch", "map", "cache"] * 2 + ["take", "skip"]
        )
        if stage == "shuffle":
            buffer = size(rng, 12, 0, 50 if self.endless else -2)
            again = ", reshuffle_each_iteration=False" * chance(rng, 30)
            return f"shuffle({buffer}{seed_argument(rng)}{again})"
        if stage == "repeat":
            count = -1 if chance(rng, 20) else size(rng, 4, 0, -2)
            self.endless |= count < 0
            return f"repeat({'' if count == -1 else count})"
        if stage == "batch":
            self.kind = {"scalar": "vector", "vector": "other"}.get(self.kind, self.kind)
            drop = ", drop_remainder=True" * chance(rng, 30)
            return f"{'padded_' * chance(rng, 40)}batch({size(rng, 4, 0)}{drop})"
        if stage == "map":
            function, self.kind = rng.choice(_MAPS[self.kind])
            return f"map(lambda {function})"
        return "cache()" if stage == "cache" else f"{stage}({size(rng, 7, 0, -1)})"

    def view(self) -> str:
        """The dataset or a finite one derived from it, which shares its shuffles and caches."""
        rng = self.rng
        if self.endless:
            return f"{self.name}.take({rng.randint(1, 14)})"
        ends = [f".take({rng.randint(0, 9)})", f".skip({rng.randint(0, 3)})", ".repeat(2)"]
        return self.name + (rng.choice(ends) if chance(rng, 30) else "")


def eager(rng: Random) -> str:
    lines = [EAGER, *[f"tf.random.set_seed({pieces.seed(rng)})"] * chance(rng, 60)]
    for name in "ab"[: rng.randint(1, 2)]:
        pipeline = Pipeline(rng, name)
        pipeline.grow(5)
        lines += pipeline.lines
        for _ in range(rng.randint(2, 4)):
            view = pipeline.view()
            readings = [
                *[f"print(list({view}.as_numpy_iterator()))"] * 4,
                block(f"for element in {view}", "print(element)"),
                f"print({name}.cardinality())",
                f"print(next(iter({name}), None))",
                f"it = iter({view})\nprint([next(it, None) for _ in range(2)])",
            ]
            lines.append(rng.choice(readings))
    return "\n".join(lines) + "\n"


def graph(rng: Random) -> str:
    lines, fetches = pieces.graph_opening(rng), []
    for name in "ab"[: rng.randint(1, 2)]:
        pipeline = Pipeline(rng, name)
        pipeline.grow(5)
        lines += pipeline.lines
        for index in range(rng.randint(1, 2)):
            fetches.append(f"{name}{index}")
            iterator = f"tf.data.make_one_shot_iterator({pipeline.view()})"
            lines.append(f"{fetches[-1]} = {iterator}.get_next()")
        if pipeline.kind not in ("pair", "dict"):
            lines.append(f"print({name}0.shape, {name}0.dtype)")
    loops = [
        guarded(block(f"for _ in range({rng.randint(2, 14)})", f"print(repr(sess.run({fetch})))"))
        for fetch in rng.choices(fetches, k=3)
    ]
    lines.append(block("with tf.Session() as sess", *loops[:2]))
    lines += [block("with tf.Session() as sess", loops[2])] * chance(rng, 30)
    return "\n".join(lines) + "\n"

"""Input producers feeding one of the four batchers."""

from random import Random

from checks.pipelines import pieces
from checks.pipelines.pieces import chance, seed_argument, size


def producer_options(rng: Random) -> str:
    epochs = f", num_epochs={size(rng, 3, 0)}" * chance(rng, 70)
    order = seed_argument(rng) if chance(rng, 50) else ", shuffle=False"
    return epochs + order + f", capacity={rng.randint(1, 6)}" * chance(rng, 40)


def batcher(rng: Random, inputs: list[str], many: bool = False, ragged: bool = False) -> str:
    """A call that batches these inputs, with one thread more often than not."""
    joined = len(inputs) > 1 or chance(rng, 20)
    shuffled = chance(rng, 5 if ragged else 40)
    capacity = size(rng, 8, 0)
    arguments = [f"[{', '.join(inputs)}]" if joined else inputs[0], str(size(rng, 4, -1))]
    arguments.append(f"capacity={capacity}")
    if shuffled:
        floor = capacity - 1 if chance(rng, 60) else rng.randint(0, capacity)
        arguments.append(f"min_after_dequeue={floor}{seed_argument(rng)}")
    elif chance(rng, 90 if ragged else 10):
        arguments.append("dynamic_pad=True")
    if not joined and chance(rng, 25):
        arguments.append(f"num_threads={size(rng, 3, 0)}")
    arguments += ["enqueue_many=True"] * many
    arguments += ["allow_smaller_final_batch=True"] * chance(rng, 40)
    return f"tf.train.{'shuffle_' * shuffled}batch{'_join' * joined}({', '.join(arguments)})"


def pipeline(rng: Random) -> str:
    n, options = rng.randint(1, 7), producer_options(rng)
    lines = pieces.graph_opening(rng)
    source = rng.choice(["range", "range", "slice", "string", "constant"])
    many = chance(rng, 4)
    if source == "range":
        lines.append(f"queue = tf.train.range_input_producer({n}{options})")
        many = chance(rng, 30)
        example = f"queue.dequeue_many({rng.randint(1, 3)})" if many else "queue.dequeue()"
        parts = [("x",), ("x", "x * 10"), ("tf.fill([x % 3 + 1], x)", "x")][: 2 if many else 3]
    elif source == "slice":
        tables = f"[np.arange({2 * n}).reshape({n}, 2), {[k / 2 for k in range(n)]}]"
        example = f"tf.train.slice_input_producer({tables}{options})"
        parts = [("x[0]",), ("x[0]", "x[1]")]
    elif source == "string":
        lines.append(f"queue = tf.train.string_input_producer({list('abcdefg'[:n])}{options})")
        example, parts = "queue.dequeue()", [("x",), ("x", "7")]
    else:
        many = chance(rng, 50)
        example, parts = f"tf.constant({list(range(n))})", [("x",), ("x", "x + 10")]
    chosen = rng.choice(parts)
    keyed = ", ".join(f"{key!r}: {part}" for key, part in zip("yx", chosen, strict=False))
    structure = f"{{{keyed}}}" if chance(rng, 30) else f"[{', '.join(chosen)}]"
    lines.append(pieces.block("def example()", f"x = {example}", f"return {structure}"))
    inputs = ["example()"] * (rng.randint(2, 3) if chance(rng, 20) else 1)
    lines.append(f"batch = {batcher(rng, inputs, many, ragged='fill' in structure)}")
    return "\n".join([*lines, pieces.session_with_runners(rng, "batch")]) + "\n"

"""One thread that works a queue by hand."""

from random import Random

from checks.pipelines.pieces import block, chance, graph_opening, guarded, seed_argument, size


def script(rng: Random) -> str:
    kind = rng.choice(["FIFO", "PaddingFIFO", "RandomShuffle", "RandomShuffle"])
    capacity, floor = size(rng, 9, -1) + 3 * chance(rng, 50), 0
    arguments = f"{capacity}, [tf.int32, tf.string], [[], []]"
    if kind == "PaddingFIFO":
        arguments = f"{capacity}, [tf.int32, tf.string], [[None], []]"
    elif kind == "RandomShuffle":
        floor = rng.randint(0, min(3, abs(capacity)))
        arguments = f"{capacity}, {floor}, [tf.int32, tf.string], [[], []]{seed_argument(rng)}"

    # A rough count of what is stored keeps most scripts from blocking.
    steps, held, closed, made = list[str](), 0, False, 0
    while len(steps) < 12:
        n, careless = rng.randint(1, 4), closed or chance(rng, 1)
        action = rng.choice(["put"] * 5 + ["take"] * 4 + ["size"] + ["close"] * (len(steps) > 5))
        if action == "put" and (careless or capacity < 0 or held + n <= capacity):
            numbers, width = range(made, made + n), rng.randint(1, 3)
            values = [[k] * width if kind == "PaddingFIFO" else k for k in numbers]
            names = [f"s{k}" for k in numbers]
            many = f"enqueue_many(({values}, {names}))"
            steps.append(f"enqueue(({values[0]}, {names[0]!r}))" if n == 1 else many)
            held, made = held + n, made + n
        elif action == "take" and (careless or held - n >= floor):
            calls = [f"dequeue_many({n})", f"dequeue_up_to({n})"] + ["dequeue()"] * 2 * (n == 1)
            steps.append(rng.choice(calls))
            held -= n
        elif action == "size":
            steps.append("size()")
        elif action == "close":
            steps.append(f"close({rng.choice(['', 'cancel_pending_enqueues=True'])})")
            closed = True
    lines = [*graph_opening(rng), f"q = tf.{kind}Queue({arguments})", "steps = ["]
    lines += [*(f"    q.{step}," for step in steps), "]"]
    loop = block("for step in steps", guarded("print(sess.run(step))"))
    return "\n".join([*lines, block("with tf.Session() as sess", loop)]) + "\n"

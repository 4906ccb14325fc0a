"""The lesson's program. Data of real size gets that of a sample: its first few batches."""

from pipeline_core.lessons import snippets
from pipeline_core.lessons.settings import Values

MOST_THREADS, MOST_PREFETCH, MOST_CAPACITY = 32, 16, 4096
MOST_CORES = 2 * MOST_THREADS
SLOW_EVERY, FIRST_SLOW = 16, 6  # With uneven costs, the examples 6, 22, 38 and so on are slow.
_MOST_WHOLE = 64  # So many examples are always run whole.
_SHOWN_BATCHES = 3
_MOST_WHOLE_BATCHES = 8


def uses_queues(values: Values) -> bool:
    return bool(values["api"] == "queues")


def threads_setting(values: Values) -> str:
    return "num_threads" if uses_queues(values) else "num_parallel_calls"


def is_sampled(values: Values) -> bool:
    return bool(values["n"] > max(_MOST_WHOLE, _MOST_WHOLE_BATCHES * values["batch_size"]))


def shown(values: Values) -> Values:
    if not is_sampled(values):
        return values
    n = values["batch_size"] * max(_SHOWN_BATCHES, _MOST_WHOLE // 2 // values["batch_size"])
    return first_examples(values, n)


def first_examples(values: Values, n: int) -> Values:
    """A full shuffle buffer gives one example for each that it gets, as a buffer of 1 does."""
    return values | {"n": n, "epochs": 1, "buffer_size": values["buffer_size"] and 1}


def _seconds(milliseconds: float) -> str:
    return f"{milliseconds / 1000:.9f}".rstrip("0").removesuffix(".")


def _functions(values: Values, decorator: str) -> str:
    cost = _seconds(values["map_ms"])
    if values["slowdown"] > 1:
        cost += f" * ({values['slowdown']} if x % {SLOW_EVERY} == {FIRST_SLOW} else 1)"
    costs = {"read": _seconds(values["read_ms"])} if values["read_ms"] else {}
    return "\n".join(
        f"{decorator}def {name}(x):\n    time.sleep({seconds})\n    return x\n"
        for name, seconds in (costs | {"decode": cost}).items()
    )


def _step(values: Values, batch: str, is_sample: bool) -> list[str]:
    printed = f'"batch of", len({batch})' if is_sample else batch
    return [f"print({printed})", f"time.sleep({_seconds(values['train_ms'])})  # Training."]


def _indented(header: str, body: list[str]) -> list[str]:
    return [header, *(f"    {line}" for line in body)]


def _dataset(values: Values, is_sample: bool) -> list[str]:
    end, readers = values["n"] + 1, min(values["readers"], values["n"])
    stages = [f"tf.data.Dataset.range(1, {end})", *["ds.map(read)"] * bool(values["read_ms"])]
    if values["read_ms"] and readers > 1:
        file = f"lambda k: tf.data.Dataset.range(k, {end}, {readers}).map(read)"
        interleave = f"ds.interleave(\n    {file},\n    {readers}, num_parallel_calls={readers})"
        stages = [f"tf.data.Dataset.range(1, {readers + 1})", interleave]
    calls = values["num_parallel_calls"]
    arguments = f", num_parallel_calls={calls}" if calls else ""
    if (calls or 1) > 1 and not values["deterministic"]:
        arguments += ",\n            deterministic=False"
    stages += [f"ds.map(decode{arguments})", *["ds.cache()"] * values["cache"]]
    if values["buffer_size"]:
        rest = ")  # As if full." if is_sample else ", seed=42)"
        stages.append(f"ds.shuffle({values['buffer_size']}{rest}")
    stages.append(f"ds.batch({values['batch_size']})")
    if values["prefetch"]:
        stages.append(f"ds.prefetch({values['prefetch']})")
    return [f"ds = {stage}" for stage in stages]


def _with_dataset(values: Values, is_sample: bool) -> str:
    options = [f"options.threading.private_threadpool_size = {values['cores']}"]
    if not values["apply_default_optimizations"]:
        options.append("options.experimental_optimization.apply_default_optimizations = False")
    header = "for batch in ds.with_options(options):"
    loop = _indented(header, _step(values, "batch" if is_sample else "batch.numpy()", is_sample))
    if values["epochs"] > 1:
        loop = _indented(f"for epoch in range({values['epochs']}):", loop)
    functions = _functions(values, "@tf.numpy_function(Tout=tf.int64)\n")
    head = ["import time\nimport tensorflow as tf\n", functions, "options = tf.data.Options()"]
    return "\n".join([*head, *options, "", *_dataset(values, is_sample), *loop, ""])


def _with_queues(values: Values, is_sample: bool) -> str:
    n, epochs = values["n"], values["epochs"]
    producer = snippets.call(
        "[x] = tf.train.slice_input_producer",
        f"[tf.range(1, {n + 1})]",
        num_epochs=epochs,
        shuffle=False,
    )
    names = ["read"] * bool(values["read_ms"]) + ["decode"]
    calls = "\n".join(f"x = tf.py_func({name}, [x], tf.int32)" for name in names)
    threads = f"num_threads={values['num_threads']}, capacity={values['capacity']}"
    steps = -(-n * epochs // values["batch_size"])
    loop = _indented(f"for step in range({steps}):", _step(values, "sess.run(batch)", is_sample))
    session = snippets.session("\n".join(loop), epochs=True)
    return f"""import time
{snippets.V1}
{_functions(values, "")}
{producer}
{calls}
batch = tf.train.batch(
    [x], {values["batch_size"]}, {threads},
    shapes=[()], allow_smaller_final_batch=True)

config = tf.ConfigProto(inter_op_parallelism_threads={values["cores"]})
{session.replace("tf.Session()", "tf.Session(config=config)")}
"""


def whole_program(values: Values, is_sample: bool = False) -> str:
    return (_with_queues if uses_queues(values) else _with_dataset)(values, is_sample)


def program(values: Values) -> str:
    return whole_program(shown(values), is_sampled(values))

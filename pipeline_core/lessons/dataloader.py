"""PyTorch's `DataLoader`, and beside it the same data in tf.data and in TensorFlow 1's queues."""

from textwrap import indent

from pipeline_core.lessons import seen, snippets
from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import Flag, Number, OneOf, Values, chance, seed
from pipeline_core.trace.trace import Trace

ITERABLES = ("iterable", "divided")
_CLASSES = {
    "iterable": """\
class Stream(data.IterableDataset):
    def __iter__(self):
        return iter(range({n}))
""",
    "divided": """\
class Stream(data.IterableDataset):
    def __iter__(self):
        worker = data.get_worker_info()
        start, step = (worker.id, worker.num_workers) if worker else (0, 1)
        return iter(range(start, {n}, step))
""",
    "counter": """\
class Counter(data.Dataset):
    reads = 0

    def __len__(self):
        return {n}

    def __getitem__(self, index):
        self.reads += 1
        return self.reads
""",
}
_DATASETS = {"list": "list(range({n}))", "counter": "Counter()"} | dict.fromkeys(
    ITERABLES, "Stream()"
)
_OF_WORKERS = {"prefetch_factor": 2, "persistent_workers": False, "in_order": True}  # Defaults.


def _epochs(values: Values, loop: str) -> str:
    if values["epochs"] == 1:
        return loop
    header = f'for epoch in range(1, {values["epochs"] + 1}):\n    print(f"epoch {{epoch}}:")'
    return f"{header}\n{indent(loop, '    ')}"


def _dataloader(values: Values) -> list[str]:
    kind, ignored = values["dataset"], unused(values)
    defaults = {"shuffle": False, "drop_last": False, "num_workers": None} | _OF_WORKERS
    given = {
        n: values[n] for n, usual in defaults.items() if n not in ignored and values[n] != usual
    }
    is_seeded = "seed" not in ignored and values["seed"] is not None
    return [
        "import torch\nfrom torch.utils import data\n",
        *[_CLASSES.get(kind, "").format(**values)] * (kind in _CLASSES),
        f"dataset = {_DATASETS[kind].format(**values)}",
        *[f"torch.manual_seed({values['seed']})"] * is_seeded,
        snippets.call(
            "loader = data.DataLoader", "dataset", batch_size=values["batch_size"], **given
        ),
        "",
        _epochs(values, "for batch in loader:\n    print(batch)"),
        *['print("reads in the program:", dataset.reads)'] * (kind == "counter"),
    ]


def _data(values: Values) -> list[str]:
    shuffle = snippets.shuffle_call(values | {"reshuffle_each_iteration": True})
    return [
        "import tensorflow as tf\n",
        f"dataset = tf.data.Dataset.range({values['n']})",
        f"dataset = dataset.{shuffle}",
        f"dataset = dataset.batch({values['batch_size']})\n",
        _epochs(values, "for batch in dataset:\n    print(batch.numpy())"),
    ]


def _threads(values: Values) -> list[str]:
    n, size = values["n"], values["batch_size"]
    return [
        snippets.V1,
        snippets.call(
            "numbers = tf.train.range_input_producer",
            str(n),
            num_epochs=1,
            shuffle=False,
            capacity=n,
        ),
        snippets.call(
            "batch = tf.train.batch",
            "[numbers.dequeue()]",
            batch_size=size,
            num_threads=values["num_threads"],
            capacity=size,
            allow_smaller_final_batch=True,
        ),
        "",
        snippets.session(snippets.fetch(None), epochs=True),
    ]


def program(values: Values) -> str:
    write = {"dataloader": _dataloader, "data": _data, "threads": _threads}[values["api"]]
    return "\n".join([*write(values), ""])


def unused(values: Values) -> list[str]:
    of_loader = ["dataset", "shuffle", "drop_last", "num_workers", *_OF_WORKERS]
    if values["api"] == "threads":
        return [*of_loader, "buffer_size", "epochs", "seed"]
    if values["api"] == "data":
        is_seeded = values["seed"] is not None
        return [*of_loader, "num_threads", "scheduler", *["schedule_seed"] * is_seeded]
    can_shuffle = values["dataset"] == "list"
    shuffles, races = can_shuffle and values["shuffle"], values["num_workers"] > 1
    return [
        *("buffer_size", "num_threads"),
        *([] if can_shuffle else ["shuffle"]),
        *([] if shuffles else ["seed"]),
        *([] if values["num_workers"] else _OF_WORKERS),
        *([] if races else ["scheduler"]),
        *([] if races or (shuffles and values["seed"] is None) else ["schedule_seed"]),
    ]


def _annotate(trace: Trace, values: Values) -> None:
    if values["api"] == "dataloader" and values["dataset"] in ITERABLES:
        seen.mark_repeats(trace)


def _relatives(values: Values) -> list[str]:
    """A loader that shuffles is set beside a buffer, and one that does not beside threads."""
    return [
        "dataloader",
        "data" if values["shuffle"] and values["dataset"] == "list" else "threads",
    ]


def _call(values: Values) -> str:
    framework, name = {
        "dataloader": ("PyTorch", "shuffle" if "data" in _relatives(values) else "num_workers"),
        "data": ("tf.data", "buffer_size"),
        "threads": ("TF 1", "num_threads"),
    }[values["api"]]
    return f"{framework}: {name}={values[name]}"


LESSON = Lesson(
    "dataloader",
    (
        OneOf("api", "dataloader", ("dataloader", "data", "threads")),
        OneOf("dataset", "list", ("list", *ITERABLES, "counter")),
        Number("n", 12, 1, 16),
        Number("batch_size", 3, 1, 4),
        Number("num_workers", 2, 0, 4),
        Flag("shuffle", True),
        Flag("drop_last", False),
        Number("epochs", 1, 1, 3),
        Number("prefetch_factor", 2, 1, 3),
        Flag("persistent_workers", False),
        Flag("in_order", True),
        Number("buffer_size", 3, 1, 16),
        Number("num_threads", 2, 1, 4),
        seed(0),
        *chance(),
    ),
    program,
    unused,
    {
        "two_workers": {},
        "copied": {"dataset": "iterable", "n": 6, "batch_size": 2},
        "drop_last": {"dataset": "divided", "n": 10, "drop_last": True},
        "lost_state": {"dataset": "counter", "n": 8, "batch_size": 2, "epochs": 2},
        "buffer": {"api": "data"},
        "threads": {"api": "threads", "n": 6, "shuffle": False},
    },
    (
        Comparison("num_workers", lambda values: [0, 1, 2, 3]),
        Comparison("api", _relatives, races=2, title=_call),
        Comparison("drop_last", lambda values: [False, True]),
        Comparison("persistent_workers", lambda values: [False, True]),
    ),
    (
        Control("n", "input"),
        Control("shuffle", "sampler"),
        Control("buffer_size", "buffer"),
        Control("num_workers", "thread"),
        Control("num_threads", "worker"),
        Control("batch_size", "output"),
    ),
    annotate=_annotate,
)

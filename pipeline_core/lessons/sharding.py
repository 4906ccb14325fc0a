"""Each GPU takes its share of the same data, in tf.data and in PyTorch.

Real GPUs each have a process of their own. Here one program has a line for each.
"""

from textwrap import indent

from pipeline_core.lessons import seen, snippets
from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import Flag, Number, OneOf, Values, chance, seed
from pipeline_core.trace.trace import Trace


def _files(values: Values) -> dict[str, list[str]]:
    shards = snippets.shards(values["n"], values["files"]).items()
    return {
        f"{name[0]}.txt": [f"{name[0]}{i + 1}" for i in range(len(own))] for name, own in shards
    }


def reads_files(values: Values) -> bool:
    return (values["api"], values["input"]) == ("data", "files")


def examples(values: Values) -> list[str]:
    """As they are written on their tokens."""
    if reads_files(values):
        return [record for records in _files(values).values() for record in records]
    return [str(number) for number in range(values["n"])]


def _source(values: Values) -> str:
    if not reads_files(values):
        return f"dataset = tf.data.Dataset.range({values['n']})"
    name, call = "dataset", "TextLineDataset"
    if values["by_file"]:
        name, call = "names", "Dataset.from_tensor_slices"
    return f"""\
{snippets.literal("files", _files(values))}
for name, records in files.items():
    with open(name, "w") as file:
        file.write("\\n".join(records))

{name} = tf.data.{call}(list(files))"""


def _shard(values: Values, rank: int) -> str:
    """A shuffle's buffer holds all that reaches it."""
    n, gpus = values["n"], values["gpus"]
    shard = f"shard({gpus}, {rank})"
    seeded = "" if values["seed"] is None else f", seed={values['seed']}"
    if reads_files(values):
        return (
            f"tf.data.TextLineDataset(names.{shard})" if values["by_file"] else f"dataset.{shard}"
        )
    if values["shuffle_first"]:
        return f"dataset.shuffle({n}{seeded}).{shard}"
    return f"dataset.{shard}.shuffle({-(-n // gpus)}{seeded})"


def _data(values: Values) -> list[str]:
    batch, ranks = f"batch({values['batch_size']})", range(values["gpus"])
    shards = [f"gpu{rank} = {_shard(values, rank)}.{batch}" for rank in ranks]
    return ["import tensorflow as tf\n", _source(values), *shards]


def _dataloader(values: Values) -> list[str]:
    n, gpus = values["n"], values["gpus"]
    is_distributed = values["sampler"] == "distributed"
    options = {} if values["shuffle"] else {"shuffle": False}
    options |= {"seed": values["seed"]} if values["shuffle"] and values["seed"] is not None else {}
    options |= {"drop_last": True} if values["drop_last"] else {}
    lines = [f"dataset = list(range({n}))"]
    for rank in range(gpus):
        lines.append(
            snippets.call(
                "sampler = DistributedSampler", "dataset", num_replicas=gpus, rank=rank, **options
            )
            if is_distributed
            else f"sampler = range({rank}, {n}, {gpus})"
        )
        lines.append(
            f"gpu{rank} = DataLoader(dataset, batch_size={values['batch_size']}, sampler=sampler)"
        )
    return [
        f"from torch.utils.data import DataLoader{', DistributedSampler' * is_distributed}\n",
        *lines,
    ]


def program(values: Values) -> str:
    is_data, names = values["api"] == "data", [f"gpu{rank}" for rank in range(values["gpus"])]
    shown = "batch.numpy().tolist()" if is_data else "batch.tolist()"
    sets_epoch = values["set_epoch"] and "set_epoch" not in unused(values)
    body = ["gpu.sampler.set_epoch(epoch)"] * sets_epoch
    body.append(f'print(f"gpu{{rank}}:", [{shown} for batch in gpu])')
    loop = f"for rank, gpu in enumerate([{', '.join(names)}]):\n" + indent("\n".join(body), "    ")
    if values["epochs"] > 1 or sets_epoch:
        loop = indent(f'print(f"epoch {{epoch + 1}}:")\n{loop}', "    ")
        loop = f"for epoch in range({values['epochs']}):\n{loop}"
    return "\n".join([*(_data if is_data else _dataloader)(values), "", loop, ""])


def unused(values: Values) -> list[str]:
    of_sampler, of_files = ["shuffle", "drop_last", "set_epoch"], ["files", "by_file"]
    of_data = ["input", "shuffle_first", *of_files]
    if values["api"] == "data":
        found = ["sampler", *of_sampler]
        found += ["seed", "shuffle_first"] if reads_files(values) else of_files
    elif values["sampler"] == "distributed":
        found = [*of_data, *([] if values["shuffle"] else ["seed", "set_epoch"])]
    else:
        found = [*of_data, "seed", *of_sampler]
    is_free = values["api"] == "data" and "seed" not in found and values["seed"] is None
    return [*found, "scheduler", *([] if is_free else ["schedule_seed"])]


def _annotate(trace: Trace, values: Values) -> None:
    seen.mark_repeats(trace)
    seen.add_cards(trace, examples(values))


_TORCH: Values = {"api": "dataloader", "seed": None}

LESSON = Lesson(
    "sharding",
    (
        OneOf("api", "data", ("data", "dataloader")),
        OneOf("input", "numbers", ("numbers", "files")),
        Flag("shuffle_first", False),
        Flag("by_file", False),
        OneOf("sampler", "distributed", ("distributed", "range")),
        Number("gpus", 2, 2, 3),
        Number("n", 8, 3, 12),
        Number("files", 3, 1, 3),
        Number("batch_size", 2, 1, 4),
        Number("epochs", 1, 1, 2),
        Flag("shuffle", True),
        Flag("drop_last", False),
        Flag("set_epoch", False),
        seed(42),
        *chance(),
    ),
    program,
    unused,
    {
        "shard_first": {},
        "no_common_seed": {"shuffle_first": True, "n": 6, "batch_size": 3, "seed": None},
        "by_file": {"input": "files", "by_file": True, "n": 6},
        "padding": _TORCH | {"n": 7, "gpus": 3, "batch_size": 3},
        "no_set_epoch": _TORCH | {"epochs": 2},
        "unequal": _TORCH | {"sampler": "range", "n": 9, "shuffle": False},
    },
    (
        Comparison("gpus", lambda values: [2, 3]),
        Comparison("shuffle_first", lambda values: [False, True]),
        Comparison("by_file", lambda values: [False, True]),
        Comparison("seed", lambda values: [None, 42]),
        Comparison("drop_last", lambda values: [False, True]),
        Comparison("set_epoch", lambda values: [False, True]),
        Comparison("sampler", lambda values: ["range", "distributed"]),
    ),
    (Control("n", "input"), Control("gpus", "stage"), Control("batch_size", "output")),
    annotate=_annotate,
)

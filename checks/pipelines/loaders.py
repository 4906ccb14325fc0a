"""Seeded DataLoaders. Each program ends with a draw, which shows how many numbers were used."""

from random import Random

from checks.pipelines.pieces import block, chance, seed

_OPENING = """import random
import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils import data as D"""
_DRAWS = (
    "random.randrange(100)",
    "int(np.random.randint(100))",
    "torch.randint(100, ()).item()",
    "int(self.own.integers(100))",
    "int(torch.rand(1, generator=self.generator) * 100)",
    "torch.initial_seed() % 1000",
)
_SAMPLES = (
    "i",
    "i / 4",
    "(i, i % 3)",
    "[i, i + 0.5, str(i)]",
    "{'x': torch.full((2,), i), 'more': {'even': i % 2 == 0, 'name': f'n{i}'}}",
    "(np.arange(3, dtype=np.float32) * i, np.int32(i))",
    "np.float64(i) / 3",
    "torch.tensor([[i, -i], [0.5, 100 * i]])",
    "Pair(torch.tensor(i), b'x')",
    "(torch.ones(1, dtype=torch.uint8) * i, 'a', [i, i])",
)


def _program(rng: Random, *parts: str) -> str:
    seeds = f"torch.manual_seed({seed(rng)})\nrandom.seed(1)\nnp.random.seed(2)"
    own = f"g = torch.Generator().manual_seed({seed(rng)})"
    ending = "print(torch.randint(1000, (2,)), torch.randint(1000, (2,), generator=g))"
    return "\n".join([_OPENING, seeds, own, *parts, ending, ""])


def _generator(rng: Random) -> str:
    return ", generator=g" * chance(rng, 40)


def _batching(rng: Random) -> str:
    if chance(rng, 8):
        return "batch_size=None"
    return f"batch_size={rng.randint(1, 5)}" + ", drop_last=True" * chance(rng, 35)


def _workers(rng: Random, percent: int) -> str:
    if not chance(rng, percent):
        return ""
    prefetch = f", prefetch_factor={rng.randint(1, 3)}" * chance(rng, 30)
    kept = ", persistent_workers=True" * chance(rng, 35)
    return f", num_workers={rng.randint(1, 3)}{prefetch}{kept}"


def _loops(rng: Random, *before: str, shown: str = "batch", stops: bool = True) -> str:
    body = [f"print({shown})", *["torch.rand(1)"] * chance(rng, 20)]
    if stops and chance(rng, 20):
        body.append(block(f"if step == {rng.randint(0, 2)}", "break"))
    loop = block("for step, batch in enumerate(loader)", *body)
    return block(f"for epoch in range({rng.randint(1, 3)})", *before, loop)


def _dataset(rng: Random) -> str:
    n = rng.randint(4, 20)
    whole = rng.choice(
        [f"range({n})", f"list(range(10, {n + 10}))", f"np.arange({n})", f"torch.arange({n}) * 2"]
    )
    lengths = rng.choice([[0.5, 0.5], [0.7, 0.2, 0.1], [n - 2, 2]])
    return rng.choice(
        [
            *[whole] * 3,
            f"D.TensorDataset(torch.arange({n}), torch.randint(3, ({n},)))",
            f"D.Subset({whole}, {rng.sample(range(n), 4)})",
            f"D.Subset({whole}, torch.randperm({n})[1:])",
            f"D.ConcatDataset([range({n}), [], range(50, {rng.randint(50, 56)})])",
            f"D.random_split({whole}, {lengths}{_generator(rng)})[0]",
        ]
    )


def _sampler(rng: Random) -> str:
    own, count, replicas = _generator(rng), rng.choice([1, 3, 11, 40]), rng.randint(1, 5)
    flags = ", shuffle=False" * chance(rng, 25) + ", drop_last=True" * chance(rng, 35)
    weights = "[1 + i * i % 5 for i in range(len(data))]"
    distributed = f"D.DistributedSampler(data, {replicas}, {rng.randrange(replicas)}{flags}"
    return rng.choice(
        [
            "D.SequentialSampler(data)",
            f"D.RandomSampler(data{own})",
            f"D.RandomSampler(data, {chance(rng, 50)}, {count}{own})",
            f"D.SubsetRandomSampler(range(0, len(data), 2){own})",
            f"D.WeightedRandomSampler({weights}, {count}{own})",
            f"D.WeightedRandomSampler({weights}, {rng.randint(1, 2)}, replacement=False{own})",
            f"{distributed})",
            f"{distributed}, seed={rng.randrange(99)})",
        ]
    )


def sampled(rng: Random) -> str:
    sampler, batching = _sampler(rng), _batching(rng)
    batches = f"D.BatchSampler(sampler, {rng.randint(1, 4)}, {chance(rng, 50)})"
    order = rng.choice(
        [
            f"{batching}, shuffle=True",
            *[f"{batching}, sampler=sampler"] * 2,
            f"batch_sampler={batches}",
        ]
    )
    sets_epoch = "Distributed" in sampler and chance(rng, 70)
    return _program(
        rng,
        f"data = {_dataset(rng)}\nsampler = {sampler}",
        f"loader = D.DataLoader(data, {order}{_generator(rng)}{_workers(rng, 35)})",
        "print(len(loader))",
        _loops(rng, *["sampler.set_epoch(epoch)"] * sets_epoch),
    )


def _own_state() -> str:
    return block(
        "def __init__(self)",
        "self.reads, self.offset, self.log = 0, 0, LOG",
        "self.own, self.generator = np.random.default_rng(3), torch.Generator()",
    )


def _changes(rng: Random) -> list[str]:
    """Statements that change the process's state, and give a `value` that shows it."""
    return rng.choice(
        [
            ["self.reads += 1", "value = self.reads"],
            ["LOG.append(i)", "value = len(self.log)"],
            ["Data.total += i", "value = self.total"],
            ["COUNTS[1:][0] += 1", "value = COUNTS.sum()"],
            ["value = self.offset + SHIFT"],
            ["info = D.get_worker_info()", "value = info.seed % 1000 + info.id if info else -1"],
            *([f"value = {draw}"] for draw in _DRAWS),
        ]
    )


def _with_workers(rng: Random, base: str, methods: list[str], options: str) -> str:
    start = rng.choice(
        [
            "np.random.seed(torch.initial_seed() % 2**32)",
            "random.seed(number)",
            "D.get_worker_info().dataset.offset += 10 * number",
        ]
    )
    options += ", worker_init_fn=start" * chance(rng, 40)
    return _program(
        rng,
        "LOG, COUNTS, SHIFT = [], np.zeros(3, np.int64), 0",
        block(f"class Data(D.{base})", "total = 0", _own_state(), *methods),
        block("def start(number)", start),
        f"data = Data()\nloader = D.DataLoader(data, {options}{_workers(rng, 85)})",
        _loops(rng, "data.offset, SHIFT = 100 * epoch, epoch"),
        "print(data.reads, LOG, Data.total, COUNTS, random.randrange(9), np.random.randint(9))",
    )


def with_state(rng: Random) -> str:
    methods = [
        block("def __len__(self)", f"return {rng.randint(1, 14)}"),
        block("def __getitem__(self, i)", *_changes(rng), "return i, value"),
    ]
    options = _batching(rng) + ", shuffle=True" * chance(rng, 50) + _generator(rng)
    return _with_workers(rng, "Dataset", methods, options)


def iterable(rng: Random) -> str:
    n = rng.randint(0, 12)
    items = rng.choice(
        [f"range({n})", f"range(me, {n}, all)", f"range(me * {n // 2})", f"range({n} - 3 * me)"]
    )
    method = block(
        "def __iter__(self)",
        "info = D.get_worker_info()",
        "me, all = (info.id, info.num_workers) if info else (0, 1)",
        block(f"for i in {items}", *_changes(rng), "yield i, value"),
    )
    return _with_workers(rng, "IterableDataset", [method], _batching(rng))


def collated(rng: Random) -> str:
    n, first = rng.randint(1, 7), chance(rng, 50)
    padded = (
        f"pad_sequence(rows, {first}, {rng.choice([0, -1])}, {rng.choice(['left', 'right'])!r})"
    )
    row = rng.choice(["torch.arange(i % 3 + 1)", "torch.ones(i % 4, 2) / 3"])
    sample, collate = rng.choice(
        [
            *[(rng.choice(_SAMPLES), "")] * 3,
            (row, f", collate_fn=lambda rows: {padded}"),
            (rng.choice(_SAMPLES), ", collate_fn=lambda rows: (len(rows), rows[::-1])"),
            (rng.choice([row, "list(range(i % 2))", "None"]), ""),
        ]
    )
    return _program(
        rng,
        "from collections import namedtuple\nPair = namedtuple('Pair', 'x name')",
        f"data = [{sample} for i in range({n})]",
        f"loader = D.DataLoader(data, {rng.randint(1, 4)}, True{collate}{_workers(rng, 30)})",
        _loops(rng),
    )

"""PyTorch's samplers and its DataLoader, and the calls that a training loop makes on them."""

from typing import Any

from pipeline_core.reading import containers
from pipeline_core.reading.library import PYTORCH
from pipeline_core.reading.opaque import Opaque, inside
from pipeline_core.reading.state import state
from pipeline_core.reading.structure import SetEpoch, StageCall
from pipeline_core.reading.torch.datasets import dataset_stage

_SAMPLER = "sampler"  # The op of one that is not simulated.
_BATCHING = "sampler", "batch_size", "drop_last"  # What a BatchSampler stands for.


def _sampler(op: str, **arguments: Any) -> Opaque:
    """A loader gives it its dataset as input."""
    return Opaque(stage=state().add_stage(op, [], Opaque(), arguments))


@PYTORCH.function("SequentialSampler")
def sequential_sampler(data_source: Any) -> Opaque:
    return _sampler("SequentialSampler")


@PYTORCH.function("RandomSampler")
def random_sampler(
    data_source: Any, replacement: Any = False, num_samples: Any = None, generator: Any = None
) -> Opaque:
    now = state()
    count = now.number(num_samples, "examples")
    return _sampler("RandomSampler", replacement=now.flag(replacement), num_samples=count)


@PYTORCH.function("SubsetRandomSampler")
def subset_random_sampler(indices: Any, generator: Any = None) -> Opaque:
    count = state().number(containers.length(indices), "examples")
    return _sampler("SubsetRandomSampler", num_samples=count)


@PYTORCH.function("WeightedRandomSampler")
def weighted_random_sampler(
    weights: Any, num_samples: Any, replacement: Any = True, generator: Any = None
) -> Opaque:
    now = state()
    count = now.number(num_samples, "examples")
    made = _sampler("WeightedRandomSampler", replacement=now.flag(replacement), num_samples=count)
    assert made.stage
    made.stage.assumptions.append(now.assumption("weights"))
    return made


@PYTORCH.function("DistributedSampler")
def distributed_sampler(
    dataset: Any,
    num_replicas: Any = None,
    rank: Any = None,
    shuffle: Any = True,
    seed: Any = 0,
    drop_last: Any = False,
) -> Opaque:
    now = state()
    replicas = Opaque("num_replicas") if num_replicas is None else num_replicas
    return _sampler(
        "DistributedSampler",
        num_replicas=now.number(replicas, "num_replicas"),
        rank=now.number(Opaque("rank") if rank is None else rank, "index"),
        shuffle=now.flag(shuffle),
        seed=now.number(seed, "seed"),
        drop_last=now.flag(drop_last),
    )


@PYTORCH.function("get_world_size get_rank")
def process_group(*args: Any, **_: Any) -> Opaque:
    return Opaque("rank" if state().callee.name == "get_rank" else "num_replicas")


@PYTORCH.function("BatchSampler sampler.BatchSampler data.BatchSampler")
def batch_sampler(sampler: Any, batch_size: Any, drop_last: Any = False) -> Opaque:
    parts = dict(zip(_BATCHING, (sampler, batch_size, drop_last), strict=True))
    return Opaque(made_by="BatchSampler", parts=parts)


def _sampler_stage(sampler: Any) -> StageCall:
    if isinstance(sampler, Opaque) and sampler.stage and sampler.stage.op.endswith("Sampler"):
        return sampler.stage
    now = state()
    stage = now.add_stage(_SAMPLER, [], Opaque())
    if isinstance(sampler, Opaque):
        stage.function = sampler.made_by.rpartition(".")[2] or sampler.label or _SAMPLER
    else:
        stage.function = type(sampler).__name__
    stage.assumptions.append(now.assumption("sampler", name=stage.function))
    return stage


@PYTORCH.function("DataLoader data.DataLoader Data.DataLoader")
def data_loader(
    dataset: Any,
    batch_size: Any = 1,
    shuffle: Any = None,
    sampler: Any = None,
    batch_sampler: Any = None,
    num_workers: Any = 0,
    collate_fn: Any = None,
    pin_memory: Any = False,
    drop_last: Any = False,
    timeout: Any = 0,
    worker_init_fn: Any = None,
    *args: Any,
    prefetch_factor: Any = None,
    persistent_workers: Any = False,
    in_order: Any = True,
    **_: Any,
) -> Opaque:
    now, source = state(), dataset_stage(dataset)
    parts = {"dataset": dataset, "batch_sampler": batch_sampler}
    if isinstance(batch_sampler, Opaque) and batch_sampler.made_by == "BatchSampler":
        sampler, batch_size, drop_last = (batch_sampler.parts[name] for name in _BATCHING)
    elif batch_sampler is not None:
        sampler, batch_size = batch_sampler, Opaque("batch_size")
    order = source
    if not source.arguments.get("is_iterable"):
        if sampler is None:
            with now.implying("DataLoader"):
                sampler = _sampler("RandomSampler" if now.flag(shuffle) else "SequentialSampler")
        order = _sampler_stage(sampler)
        order.inputs = order.inputs or [source]
    arguments = {
        "batch_size": now.number(batch_size, "batch_size"),
        "drop_last": now.flag(drop_last),
        "num_workers": _workers(num_workers),
        "prefetch_factor": now.number(prefetch_factor, "prefetch_factor"),
        "persistent_workers": bool(persistent_workers is True),
        "in_order": now.flag(in_order),
        "has_init_fn": worker_init_fn is not None,
        "has_batch_sampler": batch_sampler is not None,
    }
    stage = now.add_stage("DataLoader", [order], source.element, arguments)
    return Opaque(stage=stage, parts=parts | {"sampler": sampler, "batch_size": batch_size})


def _workers(given: Any) -> int:
    """One that is computed, as from the number of cores, is assumed as a whole."""
    is_computed = isinstance(given, Opaque) and not given.path
    return state().number(Opaque("num_workers") if is_computed else given, "num_workers") or 0


@PYTORCH.method("set_epoch")
def set_epoch(owner: Any, *args: Any, **_: Any) -> None:
    now = state()
    if now.call:
        stage = owner.stage if isinstance(owner, Opaque) else None
        now.reading.set_epochs.append(SetEpoch(now.call, stage, now.loops))


@PYTORCH.function("tqdm tqdm.tqdm auto.tqdm notebook.tqdm tqdm_notebook")
def progress_bar(iterable: Any = None, *args: Any, **_: Any) -> Any:
    return NotImplemented if iterable is None else iterable


@PYTORCH.method("next __next__")
def next_batch(owner: Any) -> Any:
    return owner.next_item() if getattr(owner, "next_item", None) else NotImplemented


@PYTORCH.unknown.append
def handed_on(*args: Any) -> Any:
    """Code that is not here may do anything with a loader or a sampler, such as set its epoch."""
    stages = (value.stage for value in inside(list(args)) if value.stage)
    state().reading.handed_on.update(stages)
    return NotImplemented

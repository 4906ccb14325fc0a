"""How many elements a stage gives, worked out from its arguments."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Any

from pipeline_core.engine.long_len import long_len
from pipeline_core.reading.structure import StageCall

BATCHING = ("batch", "padded_batch", "ragged_batch", "bucket_by_sequence_length")
_PARTS = ("Subset", "random_split", "ConcatDataset")  # Each has a size, as a source does.
_CHANGING_THE_COUNT = ("filter", "take_while", "unique", "unbatch", "rejection_resample")


def count_after(op: str, arguments: Mapping[str, Any], inputs: Sequence[float]) -> float:
    """For a stage whose count follows from those of its inputs. An endless one gives `inf`."""
    n, count = inputs[0], arguments.get("count")
    match op:
        case "repeat":
            return (inf if count is None or count < 0 else n * count) if n and count != 0 else 0
        case "take":
            return n if count is None or count < 0 else min(n, count)
        case "skip":
            return 0 if count is None or count < 0 else max(0, n - count)
        case "zip":
            return min(inputs)
        case "concatenate" | "sample_from_datasets" | "choose_from_datasets":
            return sum(inputs)
        case "RandomSampler" | "SubsetRandomSampler" | "WeightedRandomSampler":
            return arguments.get("num_samples") or n
        case "DistributedSampler":
            return _groups(n, arguments["num_replicas"], arguments["drop_last"])
        case "DataLoader":
            return _groups(n, arguments["batch_size"], arguments["drop_last"])
        case _ if n == inf:
            return n
        case "shard":
            return long_len(range(arguments["index"], int(n), arguments["num_shards"]))
        case "window":
            span = (arguments["size"] - 1) * arguments["stride"] * arguments["drop_remainder"]
            return long_len(range(0, int(n) - span, arguments["shift"]))
        case _ if op in BATCHING:
            return _groups(n, arguments["batch_size"], arguments["drop_remainder"])
    return n


def _groups(n: float, size: int | None, drops_rest: bool) -> float:
    return n // (size or 1) if drops_rest else -(-n // (size or 1))


def count(
    stage: StageCall, unknown: Callable[[StageCall], float | None] = lambda stage: None
) -> float | None:
    """At real size. `unknown` is asked about each stage whose count the code does not tell."""
    if not stage.inputs or stage.op in _PARTS:
        size = stage.arguments.get("size")
        return unknown(stage) if size is None else size
    if stage.op == "sampler":  # It is not simulated.
        return unknown(stage)
    if stage.inner or stage.op in _CHANGING_THE_COUNT:
        return inf if count(stage.inputs[0]) == inf else unknown(stage)
    inputs = [count(source, unknown) for source in stage.inputs]
    if stage.op == "repeat" and inputs == [None]:
        return inf if count_after(stage.op, stage.arguments, [1]) == inf else None
    known = [n for n in inputs if n is not None]
    return count_after(stage.op, stage.arguments, known) if len(known) == len(inputs) else None

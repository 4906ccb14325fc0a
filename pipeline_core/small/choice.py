"""Whether a program is shown as it ran exactly, or as a small run of its pipelines."""

from pipeline_core.interpreter.outline import Outline
from pipeline_core.reading.structure import Reading
from pipeline_core.result import Run
from pipeline_core.small.sizes import MOST_UNSCALED

_ASKING_THE_MACHINE = {"exists", "Exists", "isdir", "isfile", "is_dir", "is_file", "environ"}
_MISSING = ("FileNotFoundError", "NotFoundError")
# Other values of the stand-ins would give these errors too.
_CAUSES_IN_THE_CODE = (
    *("window_as_tensor", "batch_of_windows", "windows_of_components", "several_datasets"),
    *("list_of_one", "bare_tensor", "local_variables", "iterator_uninitialized"),
)


def was_refused(exact: Run) -> bool:
    """Did the exact run fail through a gap of the simulation, or find nothing to do?"""
    lacks_name = exact.outcome == "NameError" and "Did you mean" not in exact.message
    is_idle = exact.outcome == "ok" and not (exact.stdout or exact.moved)
    return exact.outcome == "unsupported" or lacks_name or is_idle


def _lacks_only_sizes(exact: Run) -> bool:
    return all(stand_in.whole for stand_in in exact.stand_ins)


def _is_own_error(exact: Run, outline: Outline) -> bool:
    """Would the program fail on its author's machine too, with its data and its TensorFlow?"""
    if exact.missing_files or exact.outcome in (*_MISSING, "NameError"):
        return False
    if exact.cause == "tf1_name":
        return "numpy" in outline.identifiers  # Only TensorFlow 2 has `tensor.numpy()`.
    if exact.stand_ins:
        is_hang = exact.outcome == "hang" and _lacks_only_sizes(exact)
        return is_hang or exact.cause in _CAUSES_IN_THE_CODE
    return bool(exact.cause) or not outline.identifiers & _ASKING_THE_MACHINE


def is_better_small(exact: Run, reading: Reading) -> bool:
    is_complete = _lacks_only_sizes(exact) and not exact.missing_files
    if not exact.finished:
        is_endless = is_complete and exact.cause == "endless_dataset"
        return not (is_endless or (exact.outcome == "limit" and not reading.pipelines))
    if exact.outcome != "ok":
        has_more = reading.pipelines or reading.mistake or exact.stand_ins
        return bool(has_more) and not _is_own_error(exact, reading.outline)
    if reading.mistake or not reading.pipelines:
        return bool(reading.mistake) and not exact.moved
    if exact.missing_files or not exact.moved:
        return True
    if is_complete and reading.outline.prints and exact.stdout:
        return False
    stages = [stage for pipeline in reading.pipelines for stage in pipeline.stage.walk()]
    sizes = [n for stage in stages for n in stage.arguments.values() if type(n) is int]
    seeds = [stage.arguments.get("seed") for stage in stages]
    is_large = any(size > MOST_UNSCALED and size not in seeds for size in sizes)
    ends = {pipeline.stage.line for pipeline in reading.pipelines}
    return is_large or any(not exact.delivered.get(line) for line in ends)

"""What no recording can show of a DataLoader: chance, time, searches and refusals."""

from itertools import groupby, permutations

import pytest

from pipeline_core import run
from pipeline_core.lessons.links import parse_link
from pipeline_core.picture.timeline import lanes
from pipeline_core.picture.trace_index import TraceIndex, snapshots
from pipeline_core.search.outcomes import outcomes
from pipeline_core.simulation import Program

OPENING = "import time, numpy as np, torch\nfrom torch.utils import data as D\n"
SLOW = """\
class Slow(D.Dataset):
    def __len__(self):
        return 8
    def __getitem__(self, i):
        time.sleep({seconds})
        return i
for batch in D.DataLoader(Slow(), 2, {options}):
    print(batch.tolist())
    time.sleep({step})
"""


def torch_run(code, **options):
    return run(OPENING + code, **options)


def every_output(code):
    found = outcomes(Program(OPENING + code), 600)
    return {outcome.stdout for outcome in found.outputs}, found.complete


def test_workers_race_but_the_output_is_certain():
    code = "print(list(D.DataLoader(range(9), 2, num_workers=3)))"
    runs = [torch_run(code, schedule_seed=seed) for seed in range(6)]
    assert len({each.schedule for each in runs}) > 1
    assert len({(each.stdout, each.depends_on) for each in runs}) == 1
    assert not runs[0].racy


def test_a_search_finds_every_order_of_unordered_batches():
    code = "print(*(b.item() for b in D.DataLoader(range(4), num_workers=2, in_order=False)))"
    in_each_workers_order = {
        " ".join(order) + "\n"
        for order in permutations("0123")
        if order.index("0") < order.index("2") and order.index("1") < order.index("3")
    }
    assert every_output(code) == (in_each_workers_order, True)


def test_an_unseeded_shuffle_can_give_any_order_and_replays():
    code = "print(*(b.item() for b in D.DataLoader(range(3), shuffle=True, num_workers=2)))"
    assert every_output(code) == ({" ".join(p) + "\n" for p in permutations("012")}, True)
    first = torch_run(code, schedule_seed=4)
    assert first.depends_on == ("picks",)
    assert torch_run(code, schedule=first.schedule, record=True).stdout == first.stdout


@pytest.mark.parametrize(
    ("code", "reasons"),
    [
        ("list(D.DataLoader(range(4), num_workers=2))", ()),
        ("print(torch.randn(3).shape, list(D.DistributedSampler(range(4), 2, 0)))", ()),
        ("list(D.DataLoader(range(4), num_workers=1, in_order=False))", ()),
        ("list(D.DataLoader(range(4), num_workers=2, in_order=False))", ("workers",)),
        ("list(D.DataLoader(range(4), num_workers=1, worker_init_fn=print))", ("worker_prints",)),
        (
            "list(D.DataLoader([1], collate_fn=lambda b: np.random.rand(), num_workers=1))",
            ("picks",),
        ),
    ],
)
def test_a_run_says_what_its_output_depends_on(code, reasons):
    result = torch_run(code)
    assert (result.outcome, result.depends_on, result.framework) == ("ok", reasons, "PyTorch")


def test_unseeded_workers_have_consecutive_seeds():
    code = "a, b = D.DataLoader(range(2), num_workers=2, collate_fn=lambda _: torch.initial_seed())"
    assert torch_run(f"{code}\nprint(b - a)").stdout == "1\n"


@pytest.mark.parametrize(
    ("options", "step", "seconds"),
    [
        ("num_workers=0", 0.1, 4 * (0.2 + 0.1)),
        ("num_workers=1", 0.1, 4 * 0.2 + 0.1),
        ("num_workers=2", 0.1, 0.2 + 4 * 0.1),
        ("num_workers=4", 0, 0.2),
        ("num_workers=1", 1, 0.2 + 4),
    ],
)
def test_workers_load_while_the_program_trains(options, step, seconds):
    result = torch_run(SLOW.format(seconds=0.1, options=options, step=step), record=True)
    assert result.seconds == pytest.approx(seconds)
    (stage,) = lanes.stages(result.timeline)
    assert len(stage.lanes) == max(1, int(options[-1]))
    assert sorted(work.examples[0].label for work in result.timeline.work) == list("01234567")


@pytest.mark.parametrize(("in_order", "first"), [(True, "[0, 1]"), (False, "[2, 3]")])
def test_a_slow_example_holds_up_later_batches_only_in_order(in_order, first):
    options = f"num_workers=2, in_order={in_order}"
    result = torch_run(SLOW.format(seconds="1 if i == 0 else 0.1", options=options, step=0))
    assert result.stdout.splitlines()[0] == first


def test_a_cost_counts_for_each_example_that_is_loaded():
    code = "list(D.DataLoader(range(8), 2, num_workers=2))"
    assert torch_run(code, costs={"load": 100, "step": 100}).seconds == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("print(torch.randn(2))", "torch.randn"),
        ("(torch.rand(3).sum() + 1).item()", "sum of floats"),
        ("torch.nn.Linear(1, 1)", "Linear"),
        ("torch.ones(1).to('cuda')", "device"),
        ("torch.ones(1, requires_grad=True)", "requires_grad"),
        ("np.argsort(torch.ones(2))", "NumPy"),
        ("print(D.DataLoader([1]))", "printing"),
        ("D.DistributedSampler(range(4))", "process group"),
        ("D.DataLoader([1], timeout=1)", "timeout"),
        ("D.DataLoader([1], num_workers=1, multiprocessing_context='spawn')", "forked"),
        ("list(D.DataLoader([1], num_workers=1, collate_fn=lambda b: lambda: b))", "sending"),
        (
            "i = iter([1]); list(D.DataLoader([1], num_workers=1, collate_fn=lambda b: next(i)))",
            "before it started",
        ),
        ("class Own(D.DataLoader): pass", "extends"),
    ],
)
def test_what_is_not_matched_is_refused_at_its_line(code, named):
    result = torch_run(code)
    assert (result.outcome, result.line) == ("unsupported", 3)
    assert named in result.message


@pytest.mark.parametrize(
    "code",
    [
        "list(D.DataLoader([1], num_workers=10**6))",
        "list(D.DataLoader(range(10**9), shuffle=True))",
        "list(D.DataLoader(range(10**9), 10**9))",
        "list(D.DataLoader([1], sampler=D.RandomSampler([1], True, 10**12)))",
        "list(D.DistributedSampler([1], 10**12, 0))",
        "torch.zeros(10**6, 10**6)",
        "torch.tensor(range(10**10))",
        "torch.stack([torch.ones(10**6)] * 10**4)",
        "torch.ones(10**5, 1) + torch.ones(10**5)",
    ],
)
def test_a_huge_request_reaches_a_limit(code):
    assert torch_run(code, record=True).outcome == "limit"


@pytest.mark.parametrize(
    ("source", "framework"),
    [
        ("print(list(DataLoader(range(2))))", "PyTorch"),
        ("import torchvision", "PyTorch"),
        ("class DataLoader: pass\nprint(DataLoader)", "TensorFlow"),
        ("from helpers import DataLoader\nDataLoader()", "TensorFlow"),
        ("import torch, tensorflow as tf\ntf.data.Dataset.range(3)", "TensorFlow"),
    ],
)
def test_a_programs_text_tells_its_framework(source, framework):
    assert run(source).framework == framework


def test_a_fragment_gets_its_imports_and_a_loop():
    result = run("DataLoader(range(4), batch_size=2)")
    assert result.stdout == "tensor([0, 1])\ntensor([2, 3])\n"


def test_examples_stay_read_until_every_gpu_has_had_the_epoch():
    trace = parse_link("sharding?api=dataloader&n=4&epochs=2").trace
    (source,) = TraceIndex(trace).places("source")
    read = [
        sum(snapshot.state(token).name == "spent" for token in snapshot.members(source))
        for snapshot in snapshots(trace)
    ]
    assert [count for count, _ in groupby(read)] == [0, 1, 2, 3, 4] * 2

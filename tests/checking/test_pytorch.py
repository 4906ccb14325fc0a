"""Pasted PyTorch code: what its small run gives, and when it has a finding."""

import pytest

from pipeline_core import run
from pipeline_core.checking.findings import examine
from pipeline_core.checking.real_counts import real_counts
from pipeline_core.checking.report import summaries
from pipeline_core.reading import read
from pipeline_core.text import Text

OPENING = "import torch, torchvision\nfrom torch.utils.data import *\n"
SAMPLER = "sampler = DistributedSampler(data)\nloader = DataLoader(data, 8, sampler=sampler)\n"
STREAM = """\
class Lines(IterableDataset):
    def __init__(self, source):
        self.{name} = source
    def __iter__(self):
{body}
loader = DataLoader(Lines({given}), 8, num_workers={workers})
"""
READS = "        for line in open(self.path):\n            yield line"


def judged(code):
    findings, doubts = examine(OPENING + code, {})
    return "finding" if findings else "hint" if doubts else ""


def epochs(*body, loop="for epoch in range(5):"):
    return "\n    ".join([loop, *body, "for x in loader:", "    step(x)"])


def stream(body=READS, name="path", given="path", workers=4):
    return STREAM.format(body=body, name=name, given=given, workers=workers)


def batches(code, **options):
    result = run(OPENING + code, size="small", **options)
    assert result.outcome == "ok", result.message
    return [(each.epoch, each.columns[0]) for each in result.deliveries]


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (SAMPLER + epochs(), "finding"),
        (SAMPLER + "sampler.set_epoch(0)\n" + epochs(), "finding"),
        (SAMPLER + epochs("sampler.set_epoch(0)"), "finding"),
        (epochs(*SAMPLER.splitlines()), "finding"),
        (SAMPLER + epochs("sampler.set_epoch(epoch)"), ""),
        (SAMPLER + epochs("loader.sampler.set_epoch(epoch + 1)"), ""),
        (
            SAMPLER
            + epochs(
                "if isinstance(loader.sampler, DistributedSampler):", "    sampler.set_epoch(epoch)"
            ),
            "",
        ),
        (SAMPLER + epochs(loop="for epoch in range(1):"), ""),
        (SAMPLER + "for x in loader:\n    step(x)", ""),
        (SAMPLER + "trainer.fit(model, loader)", ""),
        (SAMPLER.replace("(data)", "(data, shuffle=False)") + epochs(), ""),
        (epochs(*SAMPLER.replace("(data)", "(data, seed=epoch)").splitlines()), ""),
        ((SAMPLER + epochs()).replace("loader", "val_loader"), ""),
        (SAMPLER + epochs("begin(loader, epoch)"), "hint"),
        (SAMPLER + epochs("if False:", "    sampler.set_epoch(epoch)"), "hint"),
        (stream(), "finding"),
        (stream("        return iter(self.rows)", "rows", "[1, 2, 3]"), "finding"),
        (
            "class Own(DataLoader):\n    def __init__(self, data):\n"
            "        super().__init__(data, sampler=DistributedSampler(data))\n"
            "loader = Own(data)\n" + epochs(),
            "finding",
        ),
        ("class Own(DataLoader): ...\n" + stream().replace("= DataLoader", "= Own"), "finding"),
        (stream(workers="max(1, os.cpu_count() // 2)"), "hint"),
        (stream(workers=1), ""),
        (stream("        info = get_worker_info()\n" + READS), ""),
        ("def part():\n    return get_worker_info().id\n" + stream("        part()\n" + READS), ""),
        (stream(workers="2, worker_init_fn=divide"), ""),
        (stream().replace("(IterableDataset)", "(IterableDataset, Sharded)"), ""),
        (stream(workers="args.workers"), "hint"),
        (stream("        while True:\n            yield torch.randn(3)"), "hint"),
        (stream("        yield from self.hub", "hub", "load_dataset(streaming=True)"), "hint"),
    ],
)
def test_a_finding_is_certain_and_a_doubt_is_a_hint(code, verdict):
    assert judged(code) == verdict
    for finding in examine(OPENING + code, {})[0]:
        assert examine(finding.fixed, {}) == ([], [])


@pytest.mark.parametrize(
    ("code", "added"),
    [
        (
            SAMPLER + epochs(loop="for _ in range(5):"),
            "for epoch in range(5):\n    loader.sampler.set_epoch(epoch)\n",
        ),
        (
            SAMPLER.replace("(data)", "(data) if args.ddp else None") + epochs(),
            '    if hasattr(loader.sampler, "set_epoch"):\n'
            "        loader.sampler.set_epoch(epoch)\n    for x",
        ),
        (
            "class Trainer:\n    def __init__(self, data):\n"
            "        self.train_data = DataLoader(data, sampler=DistributedSampler(data))\n"
            "    def one(self):\n        for x in self.train_data:\n            step(x)\n"
            "    def run(self):\n        for ep in range(9):\n            self.one()\n"
            "Trainer(data).run()",
            "            self.train_data.sampler.set_epoch(ep)\n            self.one()",
        ),
    ],
)
def test_set_epoch_is_added_where_it_works(code, added):
    (finding,) = examine(OPENING + code, {})[0]
    assert added in finding.fixed


def test_a_small_run_repeats_its_order_until_the_epoch_is_set():
    def orders(code):
        found = batches(code)
        return {tuple(batch for number, batch in found if number == epoch) for epoch in (1, 2)}

    assert len(orders(SAMPLER + epochs())) == 1
    assert len(orders(SAMPLER + epochs("sampler.set_epoch(epoch)"))) == 2


def test_a_small_run_has_an_iterable_once_for_each_drawn_worker():
    def examples(code):
        return [chip for _, batch in batches(code) for chip in batch]

    copied, divided = examples(stream()), examples(stream("        get_worker_info()\n" + READS))
    assert sorted(copied) == sorted(divided * 2)


def test_the_parts_of_a_split_share_no_example_and_keep_their_real_sizes():
    code = (
        "whole = torchvision.datasets.MNIST('.', train=True)\n"
        "a, b = random_split(whole, [len(whole) - 5000, 5000])\n"
        "train, val = DataLoader(a, 64, True, drop_last=True), DataLoader(b, 1000)"
    )
    source = OPENING + code
    result = run(source, size="small")
    train, val = (
        {chip for each in result.deliveries if each.pipeline == name for chip in each.columns[0]}
        for name in ("train", "val")
    )
    assert train and val and not train & val
    assert summaries(source, {}, result)[0].stages == [
        "MNIST",
        "random_split",
        "RandomSampler",
        "DataLoader",
    ]
    assert [real_counts(each, Text("en")) for each in read(source).pipelines] == [
        "At real size, train gives 859 batches of 64 in each pass."
        " drop_last leaves out the last 24. train shuffles all its indices anew in each pass.",
        "At real size, val gives 5 batches of 1,000 in each pass. val does not shuffle.",
    ]


@pytest.mark.parametrize(
    ("options", "assumed"),
    [
        ("sampler=Balanced(data)", "sampler"),
        ("batch_sampler=Buckets(data)", "sampler"),
        ("sampler=WeightedRandomSampler(w, 100)", "weights"),
        ("batch_sampler=BatchSampler(RandomSampler(data), 9, True)", "torch_dataset"),
        ("batch_size=None, sampler=SubsetRandomSampler(indices)", "torch_dataset"),
    ],
)
def test_a_small_run_moves_and_says_what_it_assumed(options, assumed):
    result = run(f"{OPENING}loader = DataLoader(data, {options})", size="auto", record=True)
    assert result.deliveries
    assert assumed in {each.key for each in result.assumptions}


def test_a_small_timeline_keeps_the_real_batch_size_and_workers():
    code = "for x in DataLoader(data, 64, num_workers=8):\n    step(x)"
    result = run(OPENING + code, size="small", costs={"load": 10, "step": 100})
    assert result.timeline.requests[0].delivered == 64 * 10 * 10**6
    assert result.timeline.waiting_between_steps == 0

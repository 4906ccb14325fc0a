from dataclasses import replace
from functools import cache

import pytest

from checks import conformance
from pipeline_core import run
from pipeline_core.lessons.articles import RESULTS
from pipeline_core.lessons.links import parse_link
from pipeline_core.search import verdicts
from pipeline_core.search.explain import explain, explain_pasted
from pipeline_core.search.matching import LooseText
from pipeline_core.search.outcomes import Outcome, Outcomes, Sample, joined, outcomes, sample
from pipeline_core.search.reduction import Assumptions
from pipeline_core.search.schedules import Search
from pipeline_core.simulation import Program, run_in
from pipeline_core.text import Text
from tests.support import races

UNHURRIED = 600


@cache
def endings(source, merges=True, **assumed):
    search = Search(Program(source), UNHURRIED)
    search.shared.merges, search.shared.assumed = merges, Assumptions(**assumed)
    return {(result.stdout, result.outcome) for result, _ in search}


@pytest.mark.slow
# Random programs that are small enough for the search without reductions.
@pytest.mark.parametrize(
    "seed", [0, 7, 8, 13, 19, 24, 29, 40, 51, 77, 93, 108, 130, 143, 146, 152, 159, 165]
)
def test_the_reductions_lose_no_output(seed):
    source = races.program(seed)
    reduced = endings(source)
    assert reduced == endings(source, no_crash=False, anonymous=False, ends_at_stop=False)
    seen = sample(Program(source), "uniform", 30, UNHURRIED).counts
    assert {outcome[:2] for outcome in seen} <= reduced


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 7, 13, 40, 51, 59, 77, 93, 96, 108, 144, 159, 165])
def test_merging_states_loses_no_output(seed):
    source = races.program(seed)
    assert endings(source) == endings(source, merges=False)


def link(address):
    return parse_link(address).with_inputs


def test_two_readers_of_one_queue_both_get_their_chance():
    found = outcomes(link("batch?input=stream&n=4&num_threads=2"), UNHURRIED)
    orders = sorted("".join(filter(str.isdigit, o.stdout)) for o in found.outputs)
    assert orders == ["1234", "1243", "1324", "1342", "2134", "2143", "2314", "2341"]


def test_a_crash_that_only_running_ahead_reaches_is_an_outcome():
    source = f"""{races.OPENING}
number = tf.train.range_input_producer(9, shuffle=False, capacity=1).dequeue()
batch = tf.train.batch([8 // (8 - number)], 1, capacity=9)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    tf.train.start_queue_runners(sess, coord)
    print(sess.run(batch))
    coord.request_stop()
    coord.join()
"""
    found = {result.outcome for result, _ in Search(Program(source), UNHURRIED)}
    assert found == {"ok", "InvalidArgumentError"}


def test_a_hang_counts_as_an_outcome():
    [hang] = outcomes(link("queue_runners?start_queue_runners=false"), UNHURRIED).outputs
    assert hang.outcome == "hang"


@pytest.mark.parametrize(
    ("source", "gap"),
    [
        (
            parse_link("batch?input=stream&n=3&num_threads=2&shuffle=true&batch_size=3").program,
            "seeded_queue",
        ),
        ("print(list(Dataset.range(3).map(abs, 2, deterministic=False)))", "unordered"),
        ("for x in Dataset.range(2).shuffle(2): print(x)\nimport socket", "unsupported"),
    ],
)
def test_where_the_model_has_a_gap_nothing_is_called_complete_or_impossible(source, gap):
    assert outcomes(Program(source), UNHURRIED).gaps == (gap,)
    if gap != "unsupported":
        assert explain(Program(source), "9", UNHURRIED).verdict == "undecided"


def test_a_search_that_runs_out_of_budget_says_at_least():
    found = outcomes(link("shuffle?seed=none&buffer_size=16"), 0.01)
    assert (found.complete, found.gaps) == (False, ("budget",))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["y1", "y2", "shuffle", "shuffle_batch"])
def test_the_articles_outputs_are_explained_from_their_text(name):
    example = RESULTS[name]
    program = example.link.changed(seed=None).with_inputs
    found = explain(program, example.printed, UNHURRIED)
    assert found.verdict == "possible"
    assert example.holds(run(program.source, schedule=found.schedule))


def test_a_shuffle_of_four_cannot_begin_with_five():
    program = link("shuffle?seed=none&batch_size=none")
    found = explain_pasted(program, "tf.Tensor(5, shape=(), dtype=int32)\n", UNHURRIED)
    assert (found.verdict, found.line, found.column, found.found) == ("impossible", 1, 11, "5")
    assert found.instead == ("1", "2", "3", "4")


def test_an_order_that_is_printed_only_at_the_end_is_found_too():
    order = [7, 13, 2, 0, 11, 5, 9, 14, 1, 12, 3, 15, 8, 4, 10, 6]
    source = "print([int(x) for x in Dataset.range(16).shuffle(16)])"
    found = explain(Program(source), f"{order}\n", UNHURRIED)
    assert (found.how, run(source, schedule=found.schedule).stdout) == ("exactly", f"{order}\n")


def test_pipelines_that_have_nothing_to_do_with_each_other_do_not_multiply():
    source = f"""{races.OPENING}
rows = [[1, 2], [3, 4], [5, 6]]
batches = [tf.train.batch(rows, 2), tf.train.batch_join(rows, 2), tf.train.batch_join(rows, 1)]
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    tf.train.start_queue_runners(sess, coord)
    for batch in batches:
        print(sess.run(batch))
    coord.request_stop()
    coord.join()
"""
    search = Search(Program(source), UNHURRIED)
    assert len({result.stdout for result, _ in search}) == 27
    assert search.runs < 40


@pytest.mark.parametrize(
    ("pasted", "same"),
    [
        ("[array([ 1,  9]), array([13, 14])]", True),
        ("[array([1,9], dtype=int64),array([13, 1\r\n\r\n4], dty\npe=int32)]", True),
        ("\ufeff[array([1,\u00a09]), arra\ny([np.int32(13), 14])]\n\n", True),
        ("[array([19]), array([13, 14])]", False),
        ("[array([1, 9]), array([1 3, 14])]", False),
        ("[array([1, 9]), array([13, 1])]", False),
    ],
)
def test_what_a_console_does_to_a_text_does_not_matter(pasted, same):
    printed = "[array([1, 9], dtype=int32), array([13, 14], dtype=int32)]\n"
    assert LooseText(pasted).match(printed).whole == same


def test_a_beginning_ends_between_numbers():
    assert not LooseText("[1").match("[13 2]").covers
    assert LooseText("[13").match("[13 2]").covers
    assert not LooseText("[1 23]").match("[12 3]").whole


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "verdict"), [("[1, 9, 17, 9]", "possible"), ("1 9 17 3", "impossible")]
)
def test_just_the_numbers_are_enough_on_the_page(typed, verdict):
    found = explain_pasted(link("batch_join"), typed, UNHURRIED)
    assert (found.verdict, found.found) == (verdict, "3" * (verdict == "impossible"))


SHORT_BATCHES = "stage_order?a=batch,repeat&b=repeat,batch&n=5"


def test_outputs_that_differ_only_in_their_batches_cannot_be_swapped():
    a, b = (line[3:] for line in parse_link(SHORT_BATCHES).run().stdout.splitlines())
    for search in explain, explain_pasted:
        assert search(link(SHORT_BATCHES), f"a: {a}\nb: {b}\n", UNHURRIED).verdict == "possible"
        found = search(link(SHORT_BATCHES), f"a: {b}\nb: {a}\n", UNHURRIED)
        assert (found.verdict, found.before) == ("impossible", "a: [[1, 2], [3, 4], [5")
        assert (found.found, found.instead) == (",", ("]",))


FOURS, SINGLE = "shuffle?n=8&buffer_size=none", "shuffle?n=4&buffer_size=none&batch_size=none"
PADDED = "batch?input=ragged&n=4&batch_size=2&dynamic_pad=true"


@pytest.mark.parametrize(
    ("address", "typed", "possible"),
    [
        (FOURS, "1 2 3 4 5 6", True),
        (FOURS, "[1,2,3,4] [5,6", True),
        (FOURS, "[[1, 2, 3, 4], [5, 6, 7, 8]]", True),
        (FOURS, "(1 2 3 4) (5 6 7 8)", True),
        (FOURS, "[1 2 3]", False),
        (FOURS, "[1 2] [3 4]", False),
        (FOURS, "【1，2】【3，4】", False),
        (FOURS, "1 2 [3 4]", False),
        (FOURS, "[1 2 3 4 5 6 7 8]", False),
        (FOURS, "tf.Tensor([1 2], shape=(2,), dtype=int32)", False),
        (SINGLE, "[1, 2, 3]", True),
        (SINGLE, "[1 2] [3 4]", False),
        (PADDED, "[1,1,1,1] [2,2,2,0] [3,3] [4,0]", True),
        (PADDED, "[[1,1,1,1] [2,2,2,0]] [[3,3] [4,0]]", True),
        (PADDED, "[[1,1,1,1] [2,2,2,0] [3,3] [4,0]]", False),
        (PADDED, "[[1,1,1,1]]", False),
        ("shuffle?n=12&buffer_size=12&seed=none&batch_size=1", "[1]\n[2]\n[12]", True),
        ("shuffle?n=12&buffer_size=12&seed=none&batch_size=1", "[1]\n[1]", False),
    ],
)
def test_typed_brackets_must_enclose_the_batches(address, typed, possible):
    found = explain_pasted(link(address), typed, UNHURRIED)
    assert found.verdict == ("possible" if possible else "impossible")


@pytest.mark.parametrize("faulty", ["a later run", "a look for crashes"])
def test_a_search_that_meets_a_fault_of_ours_proves_nothing(monkeypatch, faulty):
    def run_with_fault(world, *args, **inputs):
        result, search_run = run_in(world, *args, **inputs), world.search_run
        hit = search_run.probe if faulty == "a look for crashes" else search_run.prefix
        return replace(result, outcome="internal_error") if hit else result

    monkeypatch.setattr("pipeline_core.search.schedules.run_in", run_with_fault)
    program = link("batch_join?inputs=2&batch_size=2")
    found = outcomes(program, UNHURRIED)
    assert not found.complete
    assert "a fault in Batchscope" in verdicts.count(found, Text("en"))
    assert explain(program, "[array([5, 9])", UNHURRIED).verdict == "undecided"


def test_a_fault_among_the_sampled_runs_undoes_a_complete_count():
    proved = Outcomes([Outcome("1", "ok", "v1-a")], ())
    assert joined(proved, Sample(1, {Outcome("1", "ok", "v1-b"): 1})).complete
    assert not joined(proved, Sample(1, {Outcome("", "internal_error", "v1-b"): 1})).complete


@pytest.mark.parametrize(
    ("a", "b", "failure"),
    [
        (["possible"] * 30, ["possible", "undecided"], None),
        (["possible"] * 30, ["possible", "impossible"], "called impossible: b"),
        (["undecided"], ["undecided"], "no output was explained: a"),
        (["possible"] * 30, ["undecided"], "no output was explained: b"),
        (["possible"], [], "no output was explained: b"),
        (["possible"], ["possible", "undecided"], "more than 5%"),
    ],
)
def test_the_race_conformance_needs_real_outputs_to_be_explained(monkeypatch, a, b, failure):
    found = [(name, verdict, "") for name, given in (("a", a), ("b", b)) for verdict in given]
    monkeypatch.setattr("checks.races.verdicts", lambda *_: found)
    failures = conformance._races(None, {"a": "", "b": ""}, 1)
    assert failures[0].startswith(failure) if failure else failures == []

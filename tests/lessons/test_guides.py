import re

import pytest

from pipeline_core.lessons import samples, searching
from pipeline_core.lessons.guides import guide_of
from pipeline_core.lessons.links import ROUTES, parse_link
from pipeline_core.lessons.questions import delivered
from pipeline_core.lessons.view import View
from pipeline_core.player import what_if
from pipeline_core.player.rendered_run import render
from pipeline_core.simulation import run
from pipeline_core.text import LANGUAGES, Text, catalogue
from pipeline_core.training.batches import BATCHES, read_batches
from pipeline_core.training.model import train
from tests.support.guides import GUIDED, PARTS, RIGHT_OPTIONS, TASKS

WATCHED = [key for key, part in PARTS.items() if part.goal and not part.manual and key not in TASKS]


def opened(key):
    return PARTS[key].link(ROUTES[key.partition(".")[0]])


def done(key):
    return opened(key).changed(**TASKS[key][0])


def races(link):
    return [link.changed(schedule_seed=seed) for seed in range(8)]


def order(link, output=0):
    return " ".join(arrival.name for arrival in delivered(link, output))


def lines(link):
    return link.run().stdout.splitlines()


def steps(link, *kinds):
    return [step for step in link.trace.steps if step.kind in kinds]


def words(key, lang):
    prefix = f"guide.{key}."
    names = [name.removeprefix(prefix) for name in catalogue(lang) if name.startswith(prefix)]
    return {name: Text(lang)(prefix + name, **opened(key).values) for name in names}


def width(markdown):
    """In Latin letters, of which a Chinese character takes up two."""
    shown = re.sub(r"[`*]|^- ", "", markdown.strip(), flags=re.MULTILINE)
    return sum(2 if character >= "\u3000" else 1 for character in shown)


@pytest.mark.parametrize("route", GUIDED)
def test_a_guide_has_four_to_seven_parts_and_a_lesson_has_a_prediction(route):
    parts = guide_of(route)
    assert 4 <= len(parts) <= 7
    if route not in ("tour", "speed"):
        assert [part.name for part in parts if part.prediction] == ["predict"]
        assert parts[-1].name == "remember"


@pytest.mark.parametrize("key", PARTS)
def test_a_part_offers_only_settings_and_comparisons_that_its_run_has(key):
    part, link = PARTS[key], opened(key)
    used = set(link.values) - set(link.lesson.unused(link.values))
    assert set(part.values) <= set(link.values)
    assert set(part.changes) <= used
    assert part.compare in {"", *used & {each.setting for each in link.lesson.comparisons}}


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("key", PARTS)
def test_a_part_has_its_words_and_they_fit_the_column(key, lang):
    part, found = PARTS[key], words(key, lang)
    asked = ["task", "done"] if part.goal or part.prediction else []
    assert set(found) == {"title", "text", *asked, *["sample"] * bool(part.sample)}
    extra_controls = set(part.changes) - {each.setting for each in opened(key).lesson.controls}
    crowded = part.prediction or part.panels or part.sample or extra_controls
    most = {"en": (430, 300), "zh": (340, 240)}[lang][bool(crowded)]
    assert width(found["text"]) + max((width(found[name]) for name in asked), default=0) <= most
    assert width(found["title"]) <= {"en": 30, "zh": 28}[lang]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_term_is_used_by_a_guide(lang):
    prose = " ".join(entry for key in PARTS for entry in words(key, lang).values())
    terms = {key: entry for key, entry in catalogue(lang).items() if key.endswith(".words")}
    terms = {key: entry for key, entry in terms.items() if key.startswith("term.")}
    assert terms
    assert [key for key, forms in terms.items() if not re.search(forms, prose)] == []


@pytest.mark.parametrize("key", WATCHED)
def test_a_part_that_asks_to_watch_is_done_later_in_any_race(key):
    for link in opened(key), *races(opened(key)):
        assert 0 < PARTS[key].goal(link) < len(render(link, "en").scene.moments)


@pytest.mark.parametrize("key", TASKS)
def test_a_part_that_asks_for_a_change_is_done_only_by_it(key):
    part, link = PARTS[key], opened(key)
    assert part.goal(link) is None
    for changes in TASKS[key]:
        changed = link.changed(**changes)
        assert part.is_on_stage(changed)
        assert part.goal(changed) is not None


@pytest.mark.parametrize(
    ("key", "changes"),
    [
        ("tour.race", {"inputs": 1}),
        ("shuffle.mix", {"buffer_size": 8}),
        ("stage_order.mend", {"a": ("repeat", "split"), "reshuffle_each_iteration": False}),
        ("tfrecord.ends", {"repeat": True}),
    ],
)
def test_a_change_that_misses_the_point_is_not_praised(key, changes):
    assert PARTS[key].goal(opened(key).changed(**changes)) is None


def steered(link, pick):
    """Clicks at each choice in turn, as a learner does."""
    step = 0
    while later := [number for number in link.trace.choices if number >= step]:
        choice = link.trace.choices[min(later)]
        schedule, step = searching.choose(link, choice.position, pick(link, choice))
        link = link.changed(schedule=schedule)
        if all(other.position <= choice.position for other in link.trace.choices.values()):
            break
    return link


def test_a_learner_can_keep_the_first_example_to_the_last():
    def newest(link, choice):
        return max(choice.options, key=choice.options.get)

    part, link = PARTS["shuffle.late"], opened("shuffle.late")
    assert part.goal(link) is None
    link = steered(link, newest)
    assert order(link) == "3 4 5 6 2 1"
    assert part.is_on_stage(link)
    assert part.goal(link) is not None


def test_a_learner_can_let_thread_two_win_every_place():
    def thread_two_and_then_the_program(link, choice):
        threads = [name for name, place in link.trace.places.items() if place.kind == "thread"]
        answers = {place: answer for answer, place in choice.options.items()}
        wanted = threads[1] if choice.position < 5 else "main"
        return answers.get(wanted, answers.get("main", min(choice.options)))

    part, link = PARTS["batch_join.scheduler"], opened("batch_join.scheduler")
    assert part.goal(link) is None
    assert searching.count_briefly(link) == (81, True)
    link = steered(link, thread_two_and_then_the_program)
    assert lines(link)[0].startswith("[array([5, 5, 5, 5]")
    assert part.is_on_stage(link)
    assert part.goal(link) is not None


@pytest.mark.parametrize("key", [key for key, part in PARTS.items() if part.prediction])
def test_a_prediction_has_one_right_option_which_the_stage_does_not_give_away(key):
    prediction, right = PARTS[key].prediction, RIGHT_OPTIONS[key]
    verdicts = [mark.verdict for mark in prediction.marks(opened(key))]
    assert verdicts == ["right" if each == right else "wrong" for each in prediction.options]
    assert not order(opened(key), prediction.output).startswith(re.sub(r"[][]", "", right))


def test_what_the_tour_says_of_its_runs():
    assert [arrival.batch for arrival in delivered(done("tour.batch"), 0)].count(2) == 2
    assert lines(done("tour.epoch"))[1:3] == lines(done("tour.epoch"))[4:]
    stored, shuffled = (
        train(read_batches(link.run().stdout))
        for link in (opened("tour.why_shuffle"), done("tour.why_shuffle"))
    )
    assert stored.accuracy(BATCHES, of_class=0) < 10
    for lang in LANGUAGES:
        quoted = re.findall(r"(\d+)%", words("tour.why_shuffle", lang)["done"])
        assert quoted == [str(stored.accuracy(BATCHES)), str(shuffled.accuracy(BATCHES))]


def test_what_the_shuffle_guide_says_of_its_runs():
    link = opened("shuffle.fill")
    seen = link.trace.steps[1 : PARTS["shuffle.fill"].goal(link) + 1]
    assert [step.kind for step in seen] == [*["buffered"] * 4, "collected", "buffered"]
    assert order(link).startswith("2 ")
    kinds = [step.kind for step in link.trace.steps]
    assert kinds[: kinds.index("delivered")].count("buffered") == 7
    for link, orders in (opened("shuffle.epochs"), 3), (done("shuffle.epochs"), 1):
        assert len(set(re.split(r"epoch \d:", link.run().stdout)[1:])) == orders
    assert order(opened("shuffle.remainder")) == order(done("shuffle.remainder")) + " 8 10"


def test_what_the_stage_order_guide_says_of_its_runs():
    assert "[1, 2]" in lines(opened("stage_order.groups"))[1]
    assert order(opened("stage_order.repeat"), 1).partition("5")[0].count("3") == 2
    assert len(set(order(done("stage_order.repeat"), 1).split()[:5])) == 5
    assert len(set(lines(opened("stage_order.cache"))[3:])) == 1
    assert len(set(lines(done("stage_order.cache"))[3:])) == 3

    def in_both_sets(link):
        return set(order(link, 0).split()) & set(order(link, 1).split())

    leaking = opened("stage_order.leak")
    assert in_both_sets(leaking) == {"2"}
    seen = leaking.trace.steps[: PARTS["stage_order.leak"].goal(leaking)]
    assert sum(step.kind == "buffered" for step in seen) == 2 * leaking.values["buffer_size"]
    assert not any(in_both_sets(leaking.changed(**way)) for way in TASKS["stage_order.mend"])


def test_what_the_batch_guide_says_of_its_runs():
    assert opened("batch.copies").run().stdout.count("[1, 2, 3, 4]") == 4
    assert done("batch.enqueue_many").run().stdout.count("array") == 5
    assert lines(done("batch.enqueue_many"))[0].startswith("[array([1, 2, 3, 4]")
    assert not opened("batch.threads").run().racy
    assert opened("batch.padding").run().cause == "unknown_shape"
    assert lines(done("batch.padding"))[:4] == ["[[1 1 1 1]", " [2 2 2 0]]", "[[3 3]", " [4 0]]"]
    assert order(opened("batch.last_batch")) == "1 2 3 4 5 6 7 8"
    assert lines(done("batch.last_batch"))[2] == "[ 9 10]"


def test_what_the_batch_join_guide_says_of_its_runs():
    assert order(opened("batch_join.race")) == "1 9 17 9"
    rows = {" ".join(str(first + n) for n in range(4)) for first in range(1, 21, 4)}
    assert {order(link) for link in races(done("batch_join.enqueue_many"))} <= rows
    assert opened("batch_join.capacity").values["capacity"] == 1
    for link in races(opened("batch_join.files")):
        by_file = sorted(order(link).split(), key=lambda name: name[0])
        assert " ".join(by_file) == "A1 A2 A3 A4 B1 B2 B3 B4"


def test_what_the_queue_runners_guide_says_of_its_runs():
    full = opened("queue_runners.full")
    seen = full.trace.steps[: PARTS["queue_runners.full"].goal(full) + 1]
    waiting = {full.trace.places[step.actor].role for step in seen if step.kind == "full"}
    assert waiting == {"producer", "reader", "worker"}
    for link in races(opened("queue_runners.end")):
        closers = [link.trace.places[step.actor].role for step in steps(link, "closed")]
        assert closers == ["producer", "reader", "worker"]
        assert (link.run().outcome, lines(link)[-1]) == ("ok", "OutOfRangeError")
    for link in races(opened("queue_runners.hidden_error")):
        assert link.trace.places[steps(link, "crashed")[0].actor].role == "producer"
        assert lines(link) == ["OutOfRangeError"]
        assert "coord.join()" in link.program.splitlines()[link.run().line - 1]


def test_what_the_tfrecord_guide_says_of_its_runs():
    def both(link):
        return order(link, 0), order(link, 1)

    assert both(opened("tfrecord.same")) == ("1 2 3 4", "1 2 3 4")
    assert both(opened("tfrecord.ends")) == ("1 2 3 4", "1 2 3 4 1 2")
    assert both(done("tfrecord.ends")) == ("1 2 3 4 1 2", "1 2 3 4")
    assert opened("tfrecord.sizes").run().racy
    assert not done("tfrecord.sizes").run().racy


def test_what_the_dataloader_guide_says_of_its_runs():
    for link in races(opened("dataloader.workers")):
        assert steps(link, "arrived")[0].departure.worker == 0
    assert set(order(done("dataloader.shuffle")).split()[:3]) <= set("01234")
    ordered = opened("dataloader.order")
    assert {order(link) for link in races(done("dataloader.order"))} == {order(ordered)}
    _, *threads = what_if.shown(View(ordered, part=3))["rows"]
    assert len({order(parse_link(row["link"])) for row in threads} - {order(ordered)}) == 2
    assert len(order(done("dataloader.drop_last")).split()) == 10 - 4
    assert len(order(done("dataloader.drop_last").changed(num_workers=0)).split()) == 10 - 1
    lost, kept = lines(opened("dataloader.state")), lines(done("dataloader.state"))
    assert (lost[6], kept[6]) == ("tensor([1, 2])", "tensor([5, 6])")
    assert lost[-1] == kept[-1] == "reads in the program: 0"


def test_what_the_sharding_guide_says_of_its_runs():
    def seen(link):
        return sorted(f"{order(link, 0)} {order(link, 1)}".split())

    assert seen(opened("sharding.shard")) == list("01234567")
    assert len(set(seen(opened("sharding.seed")))) < 6
    assert seen(done("sharding.seed")) == list("012345")
    assert (order(done("sharding.files"), 0), order(done("sharding.files"), 1)) == (
        "A1 A2 C1 C2",
        "B1 B2",
    )
    five = opened("sharding.predict").changed(n=5)
    assert (seen(five), seen(five.changed(drop_last=True))) == (list("001234"), list("0123"))
    assert lines(opened("sharding.set_epoch"))[1:3] == lines(opened("sharding.set_epoch"))[4:]
    assert len({line for line in lines(done("sharding.set_epoch")) if "gpu" in line}) == 4
    assert [line.count("[") - 1 for line in lines(opened("sharding.unequal"))] == [3, 2]
    assert [line.count("[") - 1 for line in lines(done("sharding.unequal"))] == [3, 3]
    assert len(seen(done("sharding.unequal"))) == 9 + 1


@pytest.mark.parametrize(
    ("program", "stdout", "outcome"),
    [
        (samples.FETCHED_APART, "[1 2] [30 40]\n[5 6] [50 60]\n", "ok"),
        (samples.WRONG_KEY, "1\n2\n", "InvalidArgumentError"),
        (samples.PYTHON_IN_MAP, "Python is running double\n0\n2\n4\n", "ok"),
    ],
    ids=["fetched_apart", "wrong_key", "python_in_map"],
)
def test_a_sample_prints_what_tensorflow_prints(program, stdout, outcome):
    result = run(program)
    assert (result.stdout, result.outcome) == (stdout, outcome)

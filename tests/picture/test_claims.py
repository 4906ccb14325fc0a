"""Every sentence and thread state must be true of the run that it is shown for."""

import re
from functools import cache
from random import Random

import pytest

from checks import corpus
from checks.pipelines import GENERATORS, TORCH_GENERATORS
from pipeline_core import run
from pipeline_core.diagnosis import notes as diagnosis
from pipeline_core.lessons import playground, snippets
from pipeline_core.lessons.links import parse_link
from pipeline_core.picture.narration import Narrator
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.tokens import Drawings
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.text import LANGUAGES, Text, catalogue
from tests.picture.test_leaks import GRAPH
from tests.support import inner
from tests.support.claims import CLAIMS, STATES
from tests.support.datasets import program
from tests.support.links import PRESETS
from tests.support.replay import Event, snapshots

RANDOM = {"lesson": 120, "batcher": 40, "queue": 15, "eager": 10, "branches": 25, "fed": 5}
LINKS = [
    "batch_join?shuffle=true&batches=2",
    "dataloader?in_order=false",
    "batch_join?shuffle=true&min_after_dequeue=0&capacity=1",
    "stage_order?a=repeat,split&b=shuffle,cache,split&epochs=2",
]
pytestmark = pytest.mark.slow

DATASETS = [
    "list(R(9).map(lambda x: 6 // (x - 2)).ignore_errors().map(abs, 3, False))",
    "list(R(3).interleave(R, 2, 1, 2, False).map(lambda x: tf.range(x)).cache().skip(1))",
    "list(D.from_generator(lambda: ['', 'a'], tf.string).batch(1).batch(2))",
    "list(R(3).map(lambda x: tf.range(x + 1)).padded_batch(3, [5]))",
    "list(R(4).map(lambda x: ([x, x], x)).batch(2))",
    "list(R(9).window(2, 3, drop_remainder=True)); list(R(3).window(2, drop_remainder=True))",
    "list(R(2).repeat(2).prefetch(1).repeat(2).take(7))",
    "list(D.sample_from_datasets([R(2), R(5, 9)], [0.7, 0.3], seed=1))",
    "list(D.choose_from_datasets([R(3, 5), R(5, 9)], R(2).repeat(), False).batch(2))",
    "list(R(2000))",
    "ds = R(9); list(ds.shuffle(9, 1).take(5)); list(ds.skip(5))",
    "ds = R(9); train = ds.take(5); val = ds.skip(3); list(train); list(val)",
    "ds = R(4).shuffle(4, 1, False).window(2, 1); list(ds.take(1)); list(ds.skip(1))",
    f"{GRAPH}\nds = R(9).shuffle(9, None, False); read(ds.take(5)); read(ds.skip(5))",
    "print(1); tf.keras.Sequential()",
    "'a' * 10**10",
]
TIMED = [
    "list(R(6).map(abs, 2).batch(2).prefetch(1))",
    "list(R(6).map(abs, 3, False).take(4))",
    "list(R(4).interleave(R, 2, 1, 2).shuffle(2).repeat(2).batch(3))",
]
START = "sess = tf.Session()\ntf.train.start_queue_runners(sess)\n"
QUEUES = [
    "following = tf.data.make_one_shot_iterator(tf.data.Dataset.range(2)).get_next()\n"
    f"x = tf.train.batch([following], 2)\n{START}sess.run(x)",
    f"x = tf.train.batch([1 // tf.train.range_input_producer(2).dequeue()], 4)\n{START}sess.run(x)",
    f"y = tf.train.batch([tf.train.shuffle_batch([7], 1, 1, 0)], 1, 1, 1)\n{START}sess.run(y)",
    "q = tf.FIFOQueue(1, tf.int32)\n"
    "tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=500)).run(q.dequeue())",
]


class Listener(Text):
    """Notes each entry that is used, with the values in it."""

    def __init__(self, lang):
        super().__init__(lang)
        self.heard = []

    def __call__(self, key, /, **facts):
        self.heard.append((key, facts))
        return super().__call__(key, **facts)


@cache
def runs():
    links = [*PRESETS, *map(playground.LESSON.preset, playground.LESSON.presets)]
    found = {str(link): link.run() for link in [*links, *map(parse_link, LINKS)]}
    found |= {code: program(code, record=True) for code in DATASETS}
    found |= {f"inner: {code}": program(code, record=True, inner=True) for code in inner.PROGRAMS}
    costs = {"map": 10, "source": 3, "step": 20}
    found |= {f"timed: {code}": program(code, record=True, costs=costs) for code in TIMED}
    found |= {code: run(snippets.V1 + code, record=True) for code in QUEUES}
    for kind, count in RANDOM.items():
        for seed in range(count):
            source = GENERATORS[kind](Random(seed))
            found[f"{kind} {seed}"] = run(source, record=True, schedule_seed=seed)
    loaders = {name: text for name, text in corpus.cases().items() if name.startswith("torch")}
    del loaders["torch_loaders/two loops at once"]  # Its loops share one card for their orders.
    loaders |= corpus.generated(60, 0, TORCH_GENERATORS)
    return found | {name: run(source, record=True) for name, source in loaders.items()}


@cache
def narration(lang):
    """For each step of each run: the run's name, the step, its sentence and the entries in it."""
    told = []
    for name, result in runs().items():
        index, text = TraceIndex(result.trace), Listener(lang)
        narrator = Narrator(PlaceText(index, Drawings(index, text), text))
        for number in range(len(result.trace.steps)):
            text.heard = []
            said = "".join(phrase.text for phrase in narrator.sentence(number))
            told.append((name, number, said, text.heard))
    return told


@cache
def history(name):
    return snapshots(runs()[name].trace)


def kinds(*tables):
    return {k.removesuffix("_one") for k in catalogue("en") if k.partition(".")[0] in tables}


def test_every_kind_of_sentence_has_a_check_and_a_run_that_says_it():
    assert set(CLAIMS) == kinds("step", "journey", "leak")
    heard = {key for *_, entries in narration("en") for key, _ in entries}
    assert set(CLAIMS) - heard == {"step.internal_error"}


def test_every_sentence_is_true_of_its_trace():
    false = {}
    for name, index, said, entries in narration("en"):
        for key, facts in entries:
            if key in CLAIMS and not CLAIMS[key](Event(runs()[name], history(name), index, facts)):
                false.setdefault(key, f"{name}, step {index}: {said}")
    assert false == {}


FAULTS = {
    "en": r"\b1 (examples|elements|threads|arrays|calls|left of)|the (other|remaining) 1\b"
    r"|[,.:] ?[,.:]|  |^[ ,]| [,.]|[^.]$|[{}\0-\2]|None|(^|and )[Pp]roducer",
    "zh": r"[，。：；] ?[，。：；]|  |^[ ，]| [，。]|[^。]$|[{}\0-\2]|None"
    r"| 1 个(样本)?中|[一-鿿]\d",
}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_sentence_has_a_wrong_plural_doubled_punctuation_or_a_gap(lang):
    assert {said for *_, said, _ in narration(lang) if re.search(FAULTS[lang], said)} == set()


def at_rest(event):
    """Is no queue in the middle of serving its lines?"""
    serving = ("resumed", "filled", "took", "received", "opened_file", "smaller", "delivered")
    serving += ("padded", "short", "exhausted")
    following = event.trace.steps[event.index + 1 : event.index + 2]
    return bool(following) and not following[0].kind.startswith(serving)


def test_every_state_of_a_thread_is_true_of_its_trace():
    offered = {"state.waits_reader", "state.waits_result"}  # Only on a scheduler's buttons.
    assert {f"state.{name or 'unstarted'}" for name in STATES} == kinds("state") - offered
    false, seen = {}, set()
    for name, result in runs().items():
        for index in range(len(result.trace.steps)):
            event = Event(result, history(name), index)
            for thread in event.places("thread") if at_rest(event) else ():
                seen.add(state := event.after.state(thread))
                if not STATES[state](event, thread):
                    false.setdefault(state, f"{name}, step {index}: {thread}")
    assert (false, seen) == ({}, set(STATES))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_caption_or_note_has_a_wrong_plural_or_counts_more_than_fits(lang):
    text, shown = Text(lang), set()
    for result in runs().values():
        index = TraceIndex(result.trace)
        place_text = PlaceText(index, Drawings(index, text), text)
        for name in result.trace.places:
            shown.add(place_text.caption(name, index.peak[name], index.end.state(name)))
        shown |= {note.title for note in diagnosis.tallies(result, text)}
    assert {said for said in shown if re.search(r"\b1 (examples|inputs|calls)|-\d", said)} == set()
    shares = [re.search(r"(\d+) (?:of|/) (\d+)", said) for said in shown]
    assert [share[0] for share in shares if share and int(share[1]) > int(share[2])] == []

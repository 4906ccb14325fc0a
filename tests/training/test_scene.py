import json
import re
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageDraw

from pipeline_core import run, shuffle_order, training
from pipeline_core.picture.scene import HIDDEN
from pipeline_core.text import LANGUAGES, Text
from pipeline_core.training.batches import SHUFFLE_SEED, read_batches
from pipeline_core.training.layouts import LAYOUTS
from pipeline_core.training.model import train
from pipeline_core.training.narration import sentence
from pipeline_core.training.shapes import REACH

ROOMS = {"desk": (1030, 300), "phone": (400, 560), "projector": (930, 413)}
ROWS = [1, 16, 64, 128, 400]


@cache
def stdout(buffer_size):
    return run(training.program(buffer_size)).stdout


@cache
def scene(buffer_size, lang="en", room="desk"):
    return training.scene(stdout(buffer_size), Text(lang), room)


def printed(buffer_size):
    return [list(map(int, line[1:-1].split())) for line in stdout(buffer_size).splitlines()]


def trained(buffer_size):
    return train(read_batches(stdout(buffer_size)))


def letter(number):
    return "ABCD"[(number - 1) // 100]


def said(phrases):
    return "".join(phrase.text for phrase in phrases)


def numbers(phrases):
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", said(phrases))]


def shown(scene, step, part):
    """The sprites on screen whose SVG holds this text, each with its keyframe."""
    pairs = [(sprite.svg, sprite.keyframe(step)) for sprite in scene.sprites if part in sprite.svg]
    return [(shape, keyframe) for shape, keyframe in pairs if keyframe.classes != HIDDEN]


def words(shape):
    return list(ElementTree.fromstring(f"<g>{shape}</g>").itertext())


def painted(shape):
    """The class that the regions show at each point of their square."""
    image = Image.new("L", (1001, 1001))
    for label, path in re.findall(r'region c(\d)" d="M([\d zM]+)z"', shape):
        for loop in path.split("zM"):
            ImageDraw.Draw(image).polygon(list(map(int, loop.split())), int(label))
    return np.array(image)


def test_accuracy_counts_the_fresh_points_that_are_named_rightly():
    model = trained(16)
    answers = model.networks[30].scores(model.fresh).argmax(1)
    right = [answer == index // 250 for index, answer in enumerate(answers)]
    assert model.accuracy(30) == round(sum(right) / 10)
    assert model.accuracy(30, of_class=1) == round(sum(right[250:500]) / 2.5)
    assert not set(model.fresh[:, 0]) & set(model.points[:, 0])


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("buffer_size", ROWS)
def test_each_sentence_gives_its_batchs_classes_and_the_accuracy(buffer_size, lang):
    moments, model = scene(buffer_size, lang).moments, trained(buffer_size)
    assert sorted(numbers(moments[0].phrases)) == [model.accuracy(0), 1000]
    for step, batch in enumerate(printed(buffer_size)[:-1], 1):
        phrases, before, now = moments[step].phrases, model.accuracy(step - 1), model.accuracy(step)
        assert [p.text for p in phrases if p.classes] == sorted(set(map(letter, batch)))
        assert numbers(phrases) == ([step, now] if before == now else [step, before, now])
        if lang == "en":
            assert ("rises" in said(phrases), "falls" in said(phrases)) == (
                now > before,
                now < before,
            )
            assert ("only" in said(phrases)) == (len(set(map(letter, batch))) == 1)


@pytest.mark.slow
def test_the_last_sentence_is_true_for_every_buffer_size():
    for buffer_size in range(1, 401):
        order = shuffle_order(400, buffer_size, SHUFFLE_SEED)
        model, classes = train(order.reshape(50, 8)), order // 100
        phrases = sentence(model, [model.accuracy(50)] * 51, 50, Text("en"))
        each = [model.accuracy(50, label) for label in range(4)]
        *facts, lowest, overall = numbers(phrases)
        assert (lowest, overall) == (min(each), model.accuracy(50))
        assert "illustration" in said(phrases)
        if "forgot" in said(phrases):
            [label] = ["ABCD".index(phrase.text) for phrase in phrases if phrase.classes]
            count = list(classes[-80:]).count(label)
            assert (each[label], facts) == (lowest, [count, 80] if count else [80])
            assert count < 10
            assert model.accuracy(12, label) > lowest + 10
        else:
            mixed = sum(len(set(batch)) > 1 for batch in classes.reshape(50, 8))
            assert facts == [mixed, 50]
            assert mixed > 25


def test_each_step_prints_one_batch_whose_numbers_are_tinted_by_class():
    output, lines = stdout(64), training.program(64).splitlines()
    start, *moments = scene(64).moments
    assert start.printed == 0 and "Dataset.range" in lines[start.line - 1]
    assert [output[: m.printed].count("]\n") for m in moments] == list(range(1, 51))
    assert all("print(" in lines[moment.line - 1] for moment in moments)
    spans = [(int(output[span.start : span.end]), span.classes) for span in scene(64).printed]
    assert spans == [(n, f"c{(n - 1) // 100}") for batch in printed(64) for n in batch]


@pytest.mark.parametrize("buffer_size", [1, 64, 400])
def test_the_stage_shows_each_batch_as_tokens_and_as_points(buffer_size):
    picture, model, at = scene(buffer_size), trained(buffer_size), LAYOUTS["desk"]
    for step, batch in enumerate(printed(buffer_size), 1):
        [(labels, _)] = shown(picture, step, "<tspan")
        assert words(labels) == [f"Batch {step} of 50", *map(str, batch)]
        bodies = sorted(shown(picture, step, 'height="44"'), key=lambda pair: pair[1].at)
        assert [words(shape)[0] for shape, _ in bodies] == list(map(letter, batch))
        points = sorted(shown(picture, step, '<circle class="body'), key=lambda pair: pair[1].path)
        for number, (shape, keyframe) in zip(batch, points, strict=True):
            place = at.plot + (model.points[number - 1] / REACH + 1) * at.side / 2
            assert (words(shape), keyframe.at) == ([letter(number)], tuple(place.round()))
        assert len(shown(picture, step, '<path class="patch')) == step
        [(accuracy, _)] = shown(picture, step, '"accuracy"')
        assert words(accuracy) == [f"{model.accuracy(step)}%"]


@pytest.mark.parametrize("buffer_size", [1, 64, 400])
def test_the_regions_and_their_names_are_the_models_answers(buffer_size):
    picture, model, at = scene(buffer_size), trained(buffer_size), LAYOUTS["desk"]
    assert abs(model.points).max() < REACH
    xs, ys = np.rint((model.points / REACH + 1) * 500).astype(int).T
    for step, network in enumerate(model.networks):
        [(regions, _)] = shown(picture, step, "region")
        assert np.mean(painted(regions)[ys, xs] == network.scores(model.points).argmax(1)) >= 0.98
        for name, keyframe in shown(picture, step, ">says"):
            place = (np.subtract(keyframe.at, at.plot) * 2 / at.side - 1) * REACH
            assert words(name) == [f"says {'ABCD'[network.scores(place).argmax()]}"]


@pytest.mark.parametrize("room", ROOMS)
def test_the_scene_fits_its_room_and_is_small(room):
    picture = scene(400, "en", room)
    assert picture.size.w <= ROOMS[room][0] and picture.size.h <= ROOMS[room][1]
    sprites = [[s.svg, s.keyframes, s.follows, s.label] for s in picture.sprites]
    assert len(json.dumps(sprites)) < 150_000


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("buffer_size", ROWS)
def test_a_row_shows_the_order_and_how_the_scene_ends(buffer_size, lang):
    items = training.row(stdout(buffer_size), Text(lang))
    (order, _), (thumbnail, _), (accuracy, _) = items
    patches = sorted(
        (int(x), int(y), "ABCD"[int(label)])
        for label, path in re.findall(r'patch c(\d)" d="([^"]+)', order)
        for x, y in re.findall(r"M(\d+) (\d+)", path)
    )
    assert [p[2] for p in patches] == [letter(n) for batch in printed(buffer_size) for n in batch]
    [(regions, _)] = shown(scene(buffer_size), 50, "region")
    assert (painted(thumbnail) == painted(regions)).all()
    assert f"{trained(buffer_size).accuracy(50)}%" in words(accuracy)[0]
    assert sum(size.w for _, size in items) <= 520
    assert all(size.w <= 300 and size.h <= 36 for _, size in items)

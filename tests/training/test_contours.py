import numpy as np
import pytest

from pipeline_core.training.contours import outlines

Y, X = np.mgrid[0:1000:41j, 0:1000:41j]


def loops(path):
    return [np.array(loop.split(), int).reshape(-1, 2) for loop in path[1:-1].split("zM")]


def test_nothing_has_no_outline_and_everything_has_the_square():
    nothing, everything = outlines(np.array([X * 0 - 1, X * 0 + 1]))
    assert nothing == ""
    assert sorted(loops(everything)[0].tolist()) == [[0, 0], [0, 1000], [1000, 0], [1000, 1000]]


def test_a_straight_boundary_passes_between_the_samples():
    [loop] = loops(outlines(np.array([333 - X]))[0])
    assert set(loop[:, 0]) == {0, 333}


def test_a_ring_has_two_round_outlines():
    ring = 100 - abs(np.hypot(X - 500, Y - 500) - 310)
    found = loops(outlines(np.array([ring]))[0])
    for loop, radius in zip(found, (410, 210), strict=True):
        middles = (loop + np.roll(loop, 1, axis=0)) / 2
        assert np.hypot(*(middles - 500).T) == pytest.approx(radius, abs=15)


def test_areas_that_touch_at_a_corner_stay_apart():
    assert len(loops(outlines(np.array([[[1.0, -1.0], [-1.0, 1.0]]]))[0])) == 2

"""Weighted picks follow their weights, and replay like any other."""

from collections import Counter

import pytest

from pipeline_core.engine.chance import SCHEDULERS, Replay


@pytest.mark.parametrize("scheduler", SCHEDULERS.values())
def test_a_weighted_pick_follows_its_weights_and_can_be_replayed(scheduler):
    chance, weights = scheduler(0), [8, 1.5, 0.5]
    picks = [chance.weighted_pick(weights) for _ in range(2000)]
    shares = [count / len(picks) for _, count in sorted(Counter(picks).items())]
    assert shares == pytest.approx([0.8, 0.15, 0.05], abs=0.02)
    replay = Replay(chance.schedule)
    assert [replay.weighted_pick(weights) for _ in picks] == picks


def test_the_smallest_weight_stays_possible():
    chance = SCHEDULERS["uniform"](0)
    assert 1 in (chance.weighted_pick([1, 1e-9]) for _ in range(10_000))

import pytest

from pipeline_core.analysis.outcomes import sample
from pipeline_core.analysis.search import Search
from pipeline_core.program.run import Program
from tests.support import races

UNHURRIED = 600
SEEDS = range(3)


def endings(source, most_tries, merges=True, **assumed):
    search = Search(Program(source), UNHURRIED)
    search.merges = merges
    vars(search.assumptions).update(assumed)
    found = set()
    for result, _, _ in search:
        found.add((result.stdout, result.outcome))
        if search.tries > most_tries:
            return None
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_the_reductions_lose_no_output(seed):
    source = races.program(seed)
    reduced = endings(source, 10**6)
    assert reduced == endings(source, 10**6, safe=False, anonymous=False)
    seen = sample(Program(source), "uniform", 40, UNHURRIED).counts
    assert {outcome[:2] for outcome in seen} <= reduced


@pytest.mark.parametrize("seed", SEEDS)
def test_merging_states_loses_no_output(seed):
    source = races.program(seed)
    assert endings(source, 10**6) == endings(source, 10**6, merges=False)

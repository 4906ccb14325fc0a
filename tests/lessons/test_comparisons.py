import pytest

from pipeline_core.lessons import comparisons
from pipeline_core.lessons.links import LESSONS, parse_link
from pipeline_core.text import Text
from tests.support.settings import small_links

EN = Text("en")


@pytest.mark.slow
@pytest.mark.parametrize("route", [route for route in LESSONS if LESSONS[route].comparisons])
def test_a_comparison_holds_the_run_on_screen_or_names_all_that_it_changed(route):
    for link in small_links(route, 8):
        for compared in link.lesson.comparisons:
            rows = comparisons.rows(link, compared)
            note = comparisons.note(link, compared, rows, EN)
            varied = {compared.setting, *link.chance}
            changed = {
                f"`{name}={value}`"
                for row in rows
                for name, value in row.link.values.items()
                if name not in varied and value != link.values[name]
            }
            assert all(change in note for change in changed), link
            assert [row.link for row in rows if row.current] == ([] if changed else [link])
            assert ("“this run”" in note, "table" in note) == (not changed, bool(changed))
            assert link.values[compared.setting] in [row.value for row in rows]
            assert all(row.link.values[compared.setting] == row.value for row in rows)
            assert ("Races 2 and 3" in note) == any(row.race == 3 for row in rows)
            assert len({comparisons.title(row, compared, EN) for row in rows}) == len(rows)


@pytest.mark.parametrize("address", ["batch?input=stream&num_threads=3", "batch_join?input=files"])
def test_a_run_that_fails_on_screen_fails_in_the_comparison(address):
    link = parse_link(f"{address}&enqueue_many=true")
    rows = comparisons.rows(link, link.lesson.comparisons[0])
    assert [(r.current, r.link.run().outcome) for r in rows] == [
        (False, "ok"),
        (True, "ValueError"),
    ]

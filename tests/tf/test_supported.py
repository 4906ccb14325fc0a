from checks import supported
from pipeline_core import run


def test_the_page_is_up_to_date():
    run("import tensorflow as tf\ntf.unique([1])\ntf.data.Options()")
    stale = supported.PAGE.read_text(encoding="utf-8") != supported.page()
    assert not stale, "run python -m checks.supported"


def test_the_page_lists_each_kind_of_name():
    page = supported.page()
    assert all(
        name in page for name in ("decode_csv", "shuffle_batch_join", "dequeue_up_to", "zip")
    )

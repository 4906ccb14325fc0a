"""Pasted programs, uploaded files, races and questions, as a visitor meets them."""

import gzip
import re

from playwright.sync_api import expect

from pipeline_core.lessons import playground
from tests.support.editor import expect_text, notes, run
from tests.support.records import example, file

LABELLED = file([example(label=[i // 20], **{"<b>*x*": [b"<i>"]}) for i in range(60)])


def upload(page, contents):
    page.get_by_text("Use your own TFRecord files").click()
    kind = "application/octet-stream"
    payload = [{"name": name, "mimeType": kind, "buffer": data} for name, data in contents.items()]
    page.locator(".picker input").set_input_files(payload)


def test_a_bare_line_gets_controls_and_the_link_holds_it_all(visit, server):
    page = visit("playground")
    page.get_by_label("BUFFER_SIZE").fill("1")
    page.get_by_label("BUFFER_SIZE").press("Enter")
    expect(page.locator(".printout")).to_contain_text("[1 2 3 4]")
    run(page, "for x in Dataset.range(3).repeat(轮数):\n    print(int(x), '<b>', end='')")
    expect(page.get_by_label("轮数")).to_be_visible()
    expect(page.locator(".printout")).to_contain_text("0 <b>1 <b>2 <b>")
    other = visit(page.url.removeprefix(f"{server}/"))
    expect_text(other, re.compile("轮数"))


def test_an_endless_loop_and_a_syntax_error_leave_the_program_in_the_editor(visit):
    page = visit("playground")
    run(page, "print('begun')\nwhile True:\n    pass")
    expect(notes(page, "error")).to_contain_text("reached a limit")
    expect(page.locator(".printout")).to_contain_text("begun")
    run(page, "x = 1\n  y = 2")
    expect(page.locator(".cm-line[data-kind=error]")).to_have_text("y = 2")
    expect_text(page, "x = 1\n  y = 2")


def test_a_lesson_opens_in_the_editor_and_a_missing_file_can_be_supplied(visit):
    page = visit("shuffle?n=5")
    page.locator(".edit").click()
    expect_text(page, re.compile(r"arange\(1, 6"))
    page.get_by_text("Hidden error").click()
    page.get_by_role("button", name="Use the sample").click()
    expect(page.locator(".printout")).to_contain_text("[3 4]")


def test_a_program_of_the_largest_size_travels_in_its_link(visit):
    numbers = ", ".join(str(i * i * 7919 % 99991) for i in range(13_000))
    link = playground.LESSON.link(code=f"print(len([{numbers}]))")
    expect(visit(str(link)).locator(".printout")).to_contain_text("13000")


def test_uploaded_files_are_described_run_and_kept_from_other_visitors(visit, server):
    page = visit("tfrecord")
    upload(page, {"训练 1.gz": gzip.compress(LABELLED[:-3])})
    expect(page.locator("[data-panel=files] .note-box.info")).to_contain_text("Record 60, at byte")
    expect(page.get_by_text("59 records · Example")).to_be_visible()
    expect(page.locator(".lines")).to_contain_text("训练")
    page.locator(".player").press("End")
    expect(page.locator(".printout")).to_contain_text(re.compile(r"dataset: 0\s+queue: 0"))
    other = visit(page.url.removeprefix(f"{server}/"))
    expect(other.locator(".problems")).to_contain_text("made with uploaded files")
    expect(other.locator(".lines")).not_to_contain_text("训练")


def test_stray_files_are_left_out_each_can_be_removed_and_a_reload_explains_itself(visit):
    page = visit("tfrecord")
    upload(page, {"README.txt": b"My records.\n", "empty": b"", "train": LABELLED})
    problems = page.locator(".problems")
    expect(problems).to_contain_text(re.compile("left out: README.txt.*left out: empty", re.S))
    expect(page.locator(".lines")).to_contain_text("shards = ['train']")
    page.get_by_role("button", name="Remove this file").click()
    expect(problems).to_contain_text("None of your files can be read here")
    expect(page.get_by_text("12 bytes. This is not a TFRecord file")).to_be_visible()
    page.get_by_role("button", name="Remove this file").click()
    expect(problems).not_to_contain_text("README")
    expect(problems).to_contain_text("left out: empty")
    expect(page.get_by_text("you reload or close")).to_be_visible()
    page.reload()
    expect(problems).to_contain_text("reloading the page discards them. Upload them again")


def test_a_program_reads_an_uploaded_text_file_and_a_replacement_is_announced(visit):
    page = visit(str(playground.LESSON.link(code="print(open('a.csv').read())")))
    upload(page, {"a.csv": b"1,2"})
    expect(page.locator(".printout")).to_contain_text("1,2")
    expect(page.get_by_role("button", name="Remove this file")).to_be_visible()
    expect(page.locator(":is(.problems, .note-box):visible")).to_have_count(0)
    again = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"3,4"}
    page.locator(".picker input").set_input_files(again)
    expect(page.get_by_text("a.csv has replaced another file")).to_be_visible()
    expect(page.locator(".printout")).to_contain_text("3,4")


def test_mixing_uses_the_real_label_order_and_shows_every_class(visit):
    page = visit("mixing?buffer_size=1&batch_size=10", viewport={"width": 1280, "height": 720})
    expect(page.locator(".advice")).to_contain_text("in order and cycle_length=1")
    expect(page.locator("[data-part=score]")).to_contain_text("10%")
    names = [b"<b>*a long name for class %d*" % k for k in range(10)]
    rows = [example(image=[b"%d" % i], target=[names[i // 100 % 10]]) for i in range(1500)]
    upload(page, {"README.txt": b"My records.\n", "train": file(rows)})
    expect(page.locator("[data-part=score]")).to_contain_text("11%")
    expect(page.locator(".plot svg")).to_have_count(4)
    entries = page.locator(".chart-legend").get_by_text("<b>*a long name")
    expect(entries).to_have_count(10)
    for width in 1280, 800, 390:
        page.set_viewport_size({"width": width, "height": 720})
        page.locator(".chart-legend").evaluate("node => node.scrollIntoView({block: 'center'})")
        for entry in entries.all():
            expect(entry).to_be_in_viewport(ratio=1)
    page.locator("[data-setting=label] select").select_option("image")
    expect(page.get_by_text("1,500 classes for 1,500 examples")).to_be_visible()
    expect(page.locator(".advice")).to_be_hidden()


def test_being_the_scheduler_gives_an_ordinary_link(visit):
    page = visit("batch_join?batch_size=2&step=1")
    page.locator("[data-do=manual]").click()
    for step in (2, 3):
        page.locator(".option-area").nth(3).click()
        expect(page.locator(".player")).to_have_attribute("data-step", str(step))
    page.locator(".player").press("ArrowLeft")
    page.get_by_role("button", name="thread 2").click()
    expect(page.locator(".narration")).to_contain_text("Thread 2")
    page.reload()
    page.locator(".player[data-steps]").press("End")
    expect(page.locator(".printout")).to_contain_text("[array([13,  5]")


def test_the_badge_the_list_of_outputs_and_an_explanation(visit):
    page = visit("batch_join?enqueue_many=true")
    expect(page.locator("header .badge")).to_have_text("one of 5 possible outputs")
    page.locator("header .badge").click()
    expect(page.get_by_text("There are exactly 5 possible outputs.")).to_be_visible()
    page.get_by_text("Could this have happened?").click()
    page.get_by_label("Paste what").fill("[13 14 1\n5 16]")
    page.get_by_role("button", name="Check").click()
    page.get_by_role("button", name="Watch this run").click()
    expect(page.locator(".player")).to_have_attribute("data-link", re.compile("schedule=v1"))
    expect(page.locator(".transport")).to_be_in_viewport()
    page.locator(".player").press("End")
    expect(page.locator(".printout")).to_contain_text("[13 14 15 16]")


def test_a_question_is_marked_and_its_step_can_be_watched(visit):
    page = visit("shuffle?n=8&buffer_size=2&lang=zh")
    page.get_by_text("先预测，再观看").click()
    page.get_by_role("button", name="下一题").click()
    for name in "123":
        page.locator("[data-panel=quiz]").get_by_label(name, exact=True).check()
    page.get_by_role("button", name="检查").click()
    expect(page.locator("[data-panel=quiz] .note-box.error")).to_contain_text("第 3 步排除了")
    page.locator("[data-panel=quiz] [data-watch]").click()
    expect(page.locator(".player")).to_have_attribute("data-step", "3")

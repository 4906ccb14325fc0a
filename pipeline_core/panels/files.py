"""Taking a visitor's files, and describing them."""

import io
from collections.abc import Iterator
from functools import partial

from pipeline_core.lessons.uploads import Upload, Uploads
from pipeline_core.panels.job import Job, Update
from pipeline_core.player import elements
from pipeline_core.player.markup import Content, Html, joined, tag
from pipeline_core.records import description
from pipeline_core.records.description import printable
from pipeline_core.records.inspection import inspect
from pipeline_core.records.parsing_spec import parsing_program
from pipeline_core.records.record_stream import MAX_UPLOAD_INFLATED
from pipeline_core.text import BadInput, Text

MAX_FILES = 100


def files(job: Job) -> Iterator[Update]:
    visitor, version = job.visitor, job.visitor.version
    if job.new_files:
        visitor.hold(_with_new_files(job))
    elif visitor.uploads and (removed := job.value("remove")):
        kept = tuple(
            file for file in visitor.uploads.files if removed not in ("all", f":{file.name}")
        )
        visitor.hold(Uploads(kept) if kept else None)
    held = _held(visitor.uploads, job) if visitor.uploads else ""
    update: Update = {"parts": {"picker": _picker(job), "held": held}}
    if visitor.version != version:
        is_used = job.new_files or (visitor.uploads and job.link.values["upload"])
        update["change"] = {"upload": "true" if is_used else None}
    yield update


def _limits(job: Job) -> dict[str, int]:
    return {"files": MAX_FILES, "megabytes": job.upload_megabytes}


def _with_new_files(job: Job) -> Uploads:
    earlier, contents = job.visitor.uploads or Uploads(()), dict(job.new_files)
    total = earlier.contents | contents
    if len(total) > MAX_FILES or sum(map(len, total.values())) > job.upload_megabytes * 2**20:
        raise BadInput("uploads.too_much", _limits(job))
    held = {file.name: file for file in earlier.files}
    progress = partial(job.report, job.text("uploads.reading"))
    for name, data in contents.items():
        found = job.call(inspect, (io.BytesIO(data), False, MAX_UPLOAD_INFLATED), progress)
        held[name] = Upload(name, data, found)
    given = [*earlier.contents.items(), *job.new_files]
    replaced = frozenset(name for name, data in given if data != total[name])
    return Uploads(tuple(held[name] for name in sorted(held)), replaced)


def _picker(job: Job) -> Html:
    text = job.text
    kinds = text("uploads.any_file" if job.link.pasted else "uploads.records")
    note = kinds + text("uploads.note_in_browser" if job.in_browser else "uploads.note")
    limits = {"data_files": MAX_FILES, "data_bytes": job.upload_megabytes * 2**20}
    refusal = text("uploads.too_much", **_limits(job))
    picker = tag("input", type="file", multiple=True, data_refusal=refusal, **limits)
    return joined(tag("p", note), tag("label.picker", text("uploads.choose"), picker))


def _held(uploads: Uploads, job: Job) -> Html:
    text, is_used = job.text, job.link.values["upload"]
    label, value = text("uploads.stop" if is_used else "uploads.use"), "" if is_used else "true"
    switch = tag("button.action", label, type="button", data_setting="upload", value=value)
    first = next((file for file in uploads.files if file.inspection.records), uploads.files[0])
    chosen = next((file for file in uploads.files if f":{file.name}" == job.value("file")), first)
    # A colon keeps a file's name apart from "all".
    names = (
        tag("option", printable(f.name), value=f":{f.name}", selected=f is chosen)
        for f in uploads.files
    )
    menu = tag(
        "label.row", text("uploads.which"), tag("select", names, name="file", data_submits=True)
    )
    remarks = list(_remarks(uploads, text))
    return joined(
        tag("div.row", switch, elements.field_button("remove", "all", text("uploads.forget"))),
        elements.note("info", *remarks) if remarks else None,
        tag(
            "div.row",
            menu,
            elements.field_button("remove", f":{chosen.name}", text("uploads.remove")),
        ),
        _described(chosen, text),
    )


def _remarks(uploads: Uploads, text: Text) -> Iterator[str]:
    first_with: dict[bytes, str] = {}
    for name, data, found in uploads.files:
        shown = printable(name)
        if name in uploads.replaced:
            yield text("uploads.replaced", name=shown)
        if data and first_with.setdefault(data, shown) != shown:
            yield text("uploads.copy", name=shown, other=first_with[data])
        if found.damage and found.damage.problem != "foreign":
            yield f"{shown}: {description.damage(found, text)}"


def _described(file: Upload, text: Text) -> Iterator[Content]:
    name, data, found = file
    if found.damage and found.damage.problem == "foreign":
        yield tag("p", text("uploads.other_kind", count=len(data)))
        return
    yield (tag("p", line) for line in description.summary(found, text))
    if rows := description.table(found, text):
        yield elements.table(rows[0], (row.values() for row in rows))
    elif found.preview:
        yield tag("pre", "\n".join(found.preview))
    if found.records:
        yield tag("p.soft", text("uploads.spec"))
        yield elements.source_code(parsing_program(found, name), text)

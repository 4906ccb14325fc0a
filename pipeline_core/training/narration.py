"""One sentence for each batch, and the lesson of the whole run."""

from pipeline_core.picture.scene import Phrase
from pipeline_core.text import Text
from pipeline_core.training.batches import BATCH_SIZE, BATCHES, CLASSES
from pipeline_core.training.model import FRESH, Training

_RECENT = 10  # Batches.
_LEARNT = 85  # A class counts as learnt from this accuracy on.
_CLASSES = "\0"  # It holds the place where a sentence names classes.


def sentence(training: Training, accuracies: list[int], step: int, text: Text) -> list[Phrase]:
    now = accuracies[step]
    if step == 0:
        return [Phrase(text("training.start", accuracy=now, fresh=FRESH))]
    if step == BATCHES:
        return _lesson(training, now, text)
    held, before = sorted(set(training.labels[step - 1].tolist())), accuracies[step - 1]
    change = "rises" if now > before else "falls" if now < before else "stays"
    said = text(
        "training.step",
        number=step,
        holds=text("training.only" if len(held) == 1 else "training.mixes", classes=_CLASSES),
        change=text(f"training.{change}", before=before, accuracy=now),
    )
    return _with_classes(said, held, text)


def _lesson(training: Training, accuracy: int, text: Text) -> list[Phrase]:
    lowest, weakest = min((training.accuracy(BATCHES, k), k) for k in range(len(CLASSES)))
    facts = {"accuracy": accuracy, "lowest": lowest, "caveat": text("training.caveat")}
    if lowest >= _LEARNT:
        mixed = sum(len(set(labels)) > 1 for labels in training.labels.tolist())
        return [Phrase(text("training.learnt", mixed=mixed, batches=BATCHES, **facts))]
    count = int((training.labels[-_RECENT:] == weakest).sum())
    key = "training.forgot" if count else "training.forgot_unseen"
    said = text(key, count=count, recent=_RECENT * BATCH_SIZE, classes=_CLASSES, **facts)
    return _with_classes(said, [weakest], text)


def _with_classes(said: str, labels: list[int], text: Text) -> list[Phrase]:
    before, after = said.split(_CLASSES)
    joints = [*[text("training.comma")] * (len(labels) - 2), text("training.and")]
    phrases = [Phrase(before)]
    for label, joint in zip(labels, [*joints[: len(labels) - 1], after], strict=True):
        phrases += [Phrase(CLASSES[label], f"token c{label}"), Phrase(joint)]
    return phrases

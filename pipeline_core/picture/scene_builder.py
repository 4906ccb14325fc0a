"""Builds the Scene: plays the Trace once, and notes where every token is at every step."""

from collections import defaultdict

from pipeline_core.picture import choice_menus, printout, svg
from pipeline_core.picture.grid import Grid
from pipeline_core.picture.layout import HEIGHT, WIDTH, arrange
from pipeline_core.picture.narration import Narrator
from pipeline_core.picture.panels import ROW, PanelBuilder
from pipeline_core.picture.pipeline_sprites import PipelineSprites
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.scene import HIDDEN, ChoiceMenu, Moment, Printed, Scene, Sprite
from pipeline_core.picture.svg import ZERO, Point, Size
from pipeline_core.picture.tokens import Drawings, words
from pipeline_core.picture.trace_index import Snapshot, TraceIndex
from pipeline_core.text import Text
from pipeline_core.trace.events import Holder
from pipeline_core.trace.trace import Choice, Step, Trace

_FRAMES, _EXAMPLES = 2, 5
_MOST_ZOOM = 1.4  # A small pipeline is shown larger.
_ALARMS = (
    "crashed",
    "crashed_alone",
    "revealed",
    "raised",
    "limit",
    "unsupported",
    "internal_error",
    "hung",
    "hung_unstarted",
)


def build_scene(
    trace: Trace,
    stdout: str,
    text: Text,
    specs: bool = False,
    manual: bool = False,
    narrow: bool = False,
) -> Scene:
    """With `specs`, each wire is labelled with the dtype and shape of what it carries. `manual`
    adds what a learner can choose, and `narrow` stacks the columns for a phone."""
    return _SceneBuilder(trace, text, specs, narrow).scene(stdout, manual)


class _SceneBuilder:
    def __init__(self, trace: Trace, text: Text, specs: bool, narrow: bool) -> None:
        self.trace, self.text = trace, text
        self.index = TraceIndex(trace)
        self.drawings = Drawings(self.index, text, narrow)
        place_text = PlaceText(self.index, self.drawings, text, specs)
        self.layout = arrange(PanelBuilder(place_text), narrow)
        self.pipeline, self.narrator = (
            PipelineSprites(place_text, self.layout),
            Narrator(place_text),
        )
        self.snapshot = Snapshot(trace)
        self.sprites: dict[int, Sprite] = defaultdict(lambda: Sprite("", _EXAMPLES))
        self.travelled: dict[tuple[str, str], set[str]] = defaultdict(set)

    def scene(self, stdout: str, manual: bool) -> Scene:
        moments, offered = [], {}
        for index, step in enumerate(self.trace.steps):
            moments.append(self._play(index, step))
            if manual and index in self.trace.choices:
                offered[index] = self._offer(index, self.trace.choices[index])
        for ends, examples in self.travelled.items():
            self.pipeline.wires[ends].follows = tuple(sorted(examples))
        for token, sprite in self.sprites.items():
            self._draw_token(token, sprite)
        tokens = [
            self.sprites[token] for token in sorted(self.sprites) if self.sprites[token].keyframes
        ]
        printed = [
            Printed(start, end, self.index.identity(token), self.index.colour_class(token))
            for start, end, token in printout.spans(self.index, stdout)
            if self.trace.tokens[token].kind == "example"
        ]
        sprites = sorted([*self.pipeline.sprites, *tokens], key=lambda sprite: sprite.layer)
        size = self.layout.size
        zoom = max(1.0, min(_MOST_ZOOM, HEIGHT / max(1, size.h)))
        return Scene(size, min(1.0, zoom * size.w / WIDTH), sprites, moments, printed, offered)

    def _offer(self, step: int, choice: Choice) -> ChoiceMenu:
        place_text = self.narrator.place_text
        if choice.kind == "thread":
            return choice_menus.threads(choice, place_text, self.snapshot, self.pipeline.boxes)
        tokens = [token for token in choice.options.values() if isinstance(token, int)]
        return choice_menus.picks(
            choice, place_text, {t: self.sprites[t].keyframe(step) for t in tokens}
        )

    def _draw_token(self, number: int, sprite: Sprite) -> None:
        token = self.trace.tokens[number]
        sprite.svg = self.drawings.draw(
            number, dot=any("dot" in key.classes for key in sprite.keyframes)
        )
        if token.kind in ("batch", "file"):
            # A frame that holds frames lies beneath them.
            nested = any(self.index.ever_held[member] for member in self.index.ever_held[number])
            sprite.layer = _FRAMES + (not nested)
        elif identities := self.index.identities(number):
            sprite.follows = identities
            if sprite.keyframes and sprite.keyframes[0].step == 0:
                sprite.label = words(token)

    def _play(self, index: int, step: Step) -> Moment:
        # A new token sets out from the one that it came from.
        came_from = {m.token: m.token if m.start is None else m.start for m in reversed(step.moves)}
        before = {token: self._place(source) for token, source in came_from.items()}
        spots = {
            t: self._stop(source)
            if isinstance(source, str)
            else self.sprites[source].keyframe(index).at
            for t, source in came_from.items()
            if before[t]
        }
        changed = self.snapshot.apply(step)
        changed |= {self.snapshot.holder.get(t, "") for t in step.states if isinstance(t, int)}
        paths: dict[int, tuple[Point, ...]] = {}
        route: list[tuple[str, str]] = []
        for token in came_from:
            source, target = before[token], self._place(token)
            if target is None:
                self._show_token(index, token, self.sprites[token].keyframe(index).at, HIDDEN, {})
            elif source is not None:
                # What a stage rejects passes through it, and drops from there.
                rejects = self.trace.places[target].role == "rejected"
                goal = self.trace.places[target].beside if rejects else target
                wires = self.pipeline.route(source, goal, step.actor)
                route += wires
                for wire in wires:
                    for example in self.index.examples(token) or [token]:
                        self.travelled[wire].update(self.index.identities(example))
                stops = [name for name, _ in wires[1:]] + [goal] * (rejects and bool(wires))
                paths[token] = (spots[token], *map(self._stop, stops))
            elif index and step.actor and self.trace.tokens[token].kind == "name":
                paths[token] = (self._stop(step.actor),)
        for place in {self._place(h) if isinstance(h, int) else h for h in changed} & set(
            self.trace.places
        ):
            box = self.pipeline.boxes[place or ""]
            if box.grid:
                self._show_contents(index, place or "", box.at.plus(box.inset), box.grid, "", paths)
        self.pipeline.update(index, self.snapshot, route, changed | set(step.states))
        delivers = step.kind in ("delivered", "padded", "remainder") and step.actor is None
        ends = step.kind in ("ended", "out_of_range", "short", "exhausted")
        mark = delivers or ends or step.kind in ("arrived", "received", "received_random")
        alarm = step.kind in _ALARMS or step.leak_cause is not None
        return Moment(self.narrator.sentence(index), step.line, step.printed, mark, alarm)

    def _place(self, token: Holder) -> str | None:
        holder = token if isinstance(token, str) else self.snapshot.holder.get(token)
        return self._place(holder) if isinstance(holder, int) else holder

    def _stop(self, place: str) -> Point:
        """Where a token passes through a place."""
        box = self.pipeline.boxes[place]
        return box.at.plus(Point(box.size.w // 2 - 14, ROW // 2 - 14))

    def _show_contents(
        self,
        step: int,
        holder: Holder,
        at: Point,
        slots: Grid,
        classes: str,
        paths: dict[int, tuple[Point, ...]],
    ) -> None:
        tokens = self.snapshot.slots[holder]
        for index, token in enumerate(tokens):
            if token is not None and not (index > slots.room and self._rests(token, paths)):
                spot, own = slots.slot(index)
                self._show_token(step, token, at.plus(spot), classes or own, paths)
        stacked = sum(token is not None for token in tokens[slots.room :])
        stacked += self.index.unshown(holder)
        count = ""
        if stacked and slots.stack and not classes:
            count = svg.text(at.plus(slots.stack), f"+{stacked}", "caption count", "middle")
        self.pipeline.write(step, holder, "stack", count)

    def _rests(self, token: int, paths: dict[int, tuple[Point, ...]]) -> bool:
        """An example that lies unseen in a stack needs no new key."""
        keys = self.sprites[token].keyframes
        unseen = bool(keys) and keys[-1].classes == HIDDEN and token not in paths
        return unseen and self.trace.tokens[token].kind == "example"

    def _show_token(
        self, step: int, token: int, at: Point, classes: str, paths: dict[int, tuple[Point, ...]]
    ) -> None:
        state = self.snapshot.state(token).name
        shown = classes if classes == HIDDEN else f"{classes} {state}".strip()
        self.sprites[token].show(step, shown, at, paths.get(token, ()))
        if self.trace.tokens[token].kind in ("batch", "file"):
            inset, slots = self.drawings.frame(token)
            if token in paths:  # Its members travel along.
                for index, member in enumerate(self.snapshot.members(token)):
                    offset = inset.plus(slots.slot(index)[0])
                    paths.setdefault(member, tuple(point.plus(offset) for point in paths[token]))
            self._show_contents(step, token, at.plus(inset), slots, classes and HIDDEN, paths)
            self.pipeline.write(step, token, "title", "" if classes else self._title(token, at))

    def _title(self, batch: int, at: Point) -> str:
        """A delivered batch's number, and which printed array each column or row becomes."""
        place = self.snapshot.holder.get(batch)
        if not isinstance(place, str) or self.trace.places[place].kind != "output":
            return ""
        shapes = ""
        if self.pipeline.boxes[place].titled and batch in self.index.end.holder:
            key = "stage.window" if self.trace.tokens[batch].window else "stage.batch"
            title = self.text(key, number=self.narrator.batch_number(batch))
            shapes = svg.text(at.plus(Point(2, -11)), title, "caption")
        if self.snapshot.state(batch).name == "done":
            shapes += svg.group(at, array_marks(self.drawings, batch))
        return shapes


def array_marks(drawings: Drawings, batch: int) -> str:
    (way, middles), size = drawings.arrays(batch), drawings.size(batch)
    if way == "columns":
        spots = [Point(x, size.h + 11) for x in middles]
        half = middles[0] - drawings.frame(batch)[0].x - 2
        first = svg.rect(Point(middles[0] - half, 1), Size(2 * half, size.h - 2), "first")
    elif way == "rows":
        spots = [Point(size.w + 17, y) for y in middles]
        first = svg.rect(ZERO.plus(Point(1, middles[0] - 10)), Size(size.w - 2, 20), "first")
    else:
        return ""
    return first + "".join(
        svg.text(spot, f"[{i}]", "caption", "middle") for i, spot in enumerate(spots)
    )

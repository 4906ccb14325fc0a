"""For each entry of the stage's catalogue, what must be so in a Trace when it is shown."""

from collections import Counter
from itertools import takewhile

from tests.support import loader_claims

# Queues and their threads.


def full(e, queue):
    """A tuned queue's capacity changes, so it is not shown."""
    held, capacity = len(e.after.of(queue)), e.fact(queue, "capacity")
    return held > 0 if capacity < 0 and "prefetch" in op(e, queue) else held == capacity


def enters(e):
    return bool(e.tokens) and e.moved(e.queue)[: len(e.tokens)] == e.tokens


def positions(e, tokens):
    return [o.position for token in tokens for o in e.trace.tokens[token].origins[:1]]


def produces(e):
    epochs = {e.trace.tokens[token].epoch + 1 for token in e.tokens}
    return enters(e) and e.fact(e.actor, "role") == "producer" and epochs == {e.said.epoch}


def in_order(e):
    return [p for p in positions(e, e.tokens) if p is not None] in ([], [*range(len(e.tokens))])


def constant(e):
    return enters(e) and len(e.tokens) == 1 and e.kind(e.source) == "constant"


def has_enqueued(e):
    return any(other.actor == e.actor and other.moved(e.queue) for other in e.earlier)


def too_late(e):
    """No later take removes it, or could have."""
    takes = [o for o in e.later if set(o.before.of(e.queue)) - set(o.after.of(e.queue))]
    random = e.fact(e.queue, "storage") == "shuffle"
    return e.end.where.get(e.tokens[0]) == e.queue and not (random and takes)


def from_front(e):
    front = e.before.of(e.queue)[: len(e.tokens)]
    return front == e.tokens and e.fact(e.queue, "storage") != "shuffle"


def at_random(e):
    pool = e.before.of(e.queue)
    return (
        e.tokens[0] in pool and len(pool) == e.said.pool and e.fact(e.queue, "storage") == "shuffle"
    )


def asks(e):
    return e.trace.tokens[e.batch].slots == e.said.count and not e.after.of(e.batch)


def starves(e):
    return not (e.after.of(e.queue) or e.after.closed(e.queue))


def closes(e):
    return e.after.closed(e.queue) and not e.before.closed(e.queue)


def gets_end(e, label="OutOfRangeError"):
    last = [e.trace.tokens[t] for place in e.places("output") for t in e.moved(place)][-1]
    return (last.kind, last.label) == ("end", label)


def left(e):
    return len(e.after.of(e.queue)) if e.after.closed(e.queue) else None


def changed_to(e, state):
    return [t for t in e.places("thread") if e.after.state(t) == state != e.before.state(t)]


def team(e):
    panel = e.trace.places[e.actor].panel
    return [name for name in e.places("thread") if e.trace.places[name].panel == panel]


def fails(e):
    return changed_to(e, "failed") == [e.actor]


def first_to_stop(e):
    return not any(o.step.kind == "stopped" or changed_to(o, "failed") for o in e.earlier)


def stuck(e):
    return not any(e.after.state(thread) in ("ready", "opened") for thread in e.places("thread"))


def ends(e, outcome):
    return e.run.outcome == outcome and not e.later


def threads(e):
    return [name for name in e.places("thread") if e.fact(name, "role") != "prefetch"]


def reads_next(e):
    [origin] = e.trace.tokens[e.tokens[0]].origins
    named = origin.source.endswith(e.said.file[-4:]) and e.kind(e.source) == "file"
    own = [o for o in e.earlier if o.actor == e.actor and o.step.kind in ("read", "opened_file")]
    follows = positions(e, own[-1].tokens)[0] if own[-1].step.kind == "read" else -1
    return named and origin.position == follows + 1


# Batches.


def members(e):
    return [e.trace.tokens[token] for token in e.examples(e.batch)]


def numbered(e):
    """Its number is its place among the batches of its holder, since the data last ended."""
    holder = e.end.where.get(e.batch)
    if e.kind(holder) != "output":
        return True
    kinds = [e.kind(token) for token in e.end.of(holder)[: e.end.of(holder).index(e.batch) + 1]]
    return e.said.batch == list(takewhile("end".__ne__, kinds[::-1])).count("batch")


def to_program(e):
    return e.kind(e.after.where[e.batch]) == "output" and numbered(e)


def rightly_taken(e):
    """A thread has taken it if what that thread enqueues is made from it."""
    if not threads(e):
        return e.said.taker == "the program"
    token = e.tokens[0] if e.batch is None else e.batch
    own = {token, *e.examples(token)}
    passed_on = any(m.start in own for o in e.later if o.queue for m in o.step.moves)
    return not passed_on or e.said.taker != "the program"


def complete(e):
    return to_program(e) and len(e.after.of(e.batch)) == e.trace.tokens[e.batch].slots


def arrays(e, scalar):
    parts = [member.parts for member in members(e)]
    first = ", ".join(part[0].rows[0][0] for part in parts)
    right = all(
        len(part) == min(e.said.arrays, 8) > 1 and part[0].scalar == scalar for part in parts
    )
    return complete(e) and right and (not scalar or first == e.said.first)


def padding(e):
    """For each component, in how many examples it was padded."""
    padded = Counter(i for m in members(e) for i, part in enumerate(m.parts) if part.padding)
    return list(padded.values())


# Datasets.


def op(e, place=None):
    return str(e.fact(place or e.actor, "op"))


def stays(e, *stages):
    return e.target == e.actor and op(e).startswith(stages)


def holds(e):
    return len(e.after.of(e.actor)) == e.said.size


def thrown_away(e, *stages):
    binned = all(e.kind(e.after.where.get(token)) == "bin" for token in e.tokens)
    return bool(e.tokens) and binned and op(e).startswith(stages)


def value(e):
    return int(e.trace.tokens[e.tokens[0]].parts[0].rows[0][0])


def selected(e):
    """The source of the input that the step names. Any input before the datasets gives choices."""
    inputs = e.trace.places[e.actor].inputs[op(e).startswith("choose") :]
    return [inputs[e.said.number], *e.upstream(inputs[e.said.number])][-1]


def reads_selected(e):
    then = e.later[0]
    if then.step.kind == "selected_ended":
        return then.step.event.number == e.said.number
    return e.trace.tokens[then.tokens[0]].origins[0].source == selected(e)


def selected_is_empty(e):
    return all(e.after.state(item) == "spent" for item in e.after.of(selected(e)))


def loops(e):
    """How many loops over this output have begun. The first of a run has no step."""
    begun = sum(o.actor == e.actor and "opened" in o.step.kind for o in e.earlier)
    return 1 + begun + (e.actor == e.places("output")[0])


def replays(e):
    """Does the loop begin by replaying a cache? None if the Trace cannot tell."""
    caches = [place for place in e.upstream(e.actor) if e.kind(place) == "cache"]
    for other in takewhile(lambda other: "opened" not in other.step.kind, e.later):
        if any(map(other.moved, caches)):
            return False if len(caches) == 1 else None
        if other.step.departure and other.step.departure.kind == "cache":
            return True
    return None if caches else False


def begins_pass(e):
    before = e.before.states[e.actor].number if e.before.state(e.actor) else 1
    return op(e).startswith("repeat") and e.said.count == before + 1 == e.after.states[e.actor][1]


def in_both(e):
    def delivered(output):
        tokens = [token for item in e.after.of(output) for token in e.examples(item)]
        return {origin for token in tokens for origin in e.trace.tokens[token].origins}

    named = e.step.leaked or e.tokens
    outputs = [delivered(output) for output in e.places("output")]
    return all(sum(e.trace.tokens[t].origins[0] in seen for seen in outputs) > 1 for t in named)


def ops_above(e, stage):
    token = e.step.leaked[0]
    while isinstance(token, int):
        token = e.after.where[token]
    lane = {e.upstream(token)[-1]}
    outputs = [output for output in e.places("output") if lane & set(e.upstream(output))]
    counts = Counter(
        p for output in outputs for p in e.upstream(output) if op(e, p).startswith(stage)
    )
    return sorted(counts.values())  # For each such stage, how many outputs it feeds.


def prefetches(e):
    return e.trace.places[e.target].inputs == [e.actor] and "prefetch" in op(e, e.target)


def asked_for(e):
    """Is a request for this prefetcher's queue still unanswered?"""
    own = [other.step.kind for other in e.earlier if other.actor == e.actor]
    return own[-1] == "starved"


def own_queue(e, thread):
    return next(q for q in e.places("queue") if thread in e.trace.places[q].inputs)


def comes_from(e, *stages):
    return isinstance(e.source, str) and op(e, e.source).startswith(stages)


def picked(e):
    """How many the buffer held."""
    return len(e.before.of(e.source)) if comes_from(e, "shuffle") else None


def refills(e):
    """Does the buffer get more before the next loop, or the next dataset in its slot?"""
    for other in e.later:
        if "opened" in other.step.kind or other.step.kind.startswith("repeated"):
            return False
        if other.step.kind == "slotted" and other.actor == e.fact(e.source, "parent"):
            return False
        if other.moved(e.source):
            return True
    return False


def next_in(e, kind):
    """The items before it have been read, unless a second branch has begun the source again."""
    if e.kind(e.source) != kind:
        return False
    items = e.before.of(e.source)
    read = [e.after.state(item) == "spent" for item in items[: items.index(e.original) + 1]]
    return all(read) or any(op(e, place) == "zip" for place in e.places("tray"))


def oldest(e):
    """The token that has been in its source the longest."""
    held = set(e.before.of(e.source))
    return next(t for other in e.earlier for t in other.moved(e.source) if t in held)


def older(e):
    def epoch(token):
        return max(e.trace.tokens[example].epoch for example in e.examples(token))

    held = e.before.of(e.source)
    return picked(e) > e.said.pool and epoch(e.original) < max(map(epoch, held))


def called(e, *calls):
    """The title of an inner stage leaves out an argument that differs between its datasets."""
    return op(e) in calls or op(e) in [f"{call.partition('(')[0]}(…)" for call in calls]


def takes_slot(e):
    stage = e.fact(e.actor, "parent") if e.fact(e.actor, "role") == "slot" else e.actor
    others = [token for token in e.after.of(e.actor) if token != e.tokens[0]]
    free = len(others) < e.fact(e.actor, "capacity")
    return e.target == e.actor and op(e, stage) in ("flat_map", "interleave") and free


def has_turn(e, state):
    """The slot that is named is alone in having the turn, and the step happens in its row."""
    for slot in (name for name, new in e.step.states.items() if new == state):
        stage = e.fact(slot, "parent")
        busy = [n for n in e.places("buffer") if e.fact(n, "parent") == stage and e.after.state(n)]
        origin = e.source if e.tokens else None
        while isinstance(origin, int):
            origin = e.before.where.get(origin)
        involved = [
            name
            for place in (e.actor, origin)
            if place
            for name in (place, e.fact(place, "parent"))
        ]
        if busy == [slot] and e.fact(slot, "number") == e.said.number and slot in involved:
            return slot
    return None


def keeps_turn(e):
    slots = (has_turn(e, ("turn", given)) for given in range(2, e.said.count + 1))
    return any(slot and e.fact(slot, "block_length") == e.said.count for slot in slots)


def next_inside(e, kind):
    return e.kind(e.source) == kind and e.fact(e.source, "parent") and next_in(e, kind)


def in_window(e):
    """A window that a function has changed no longer shows its members."""
    if isinstance(e.source, str):
        return e.fact(e.source, "role") == "slot"
    return e.trace.tokens[e.source].window and next_in(e, "batch")


def leaves_stage(e, name):
    in_slot = isinstance(e.source, str) and e.fact(e.source, "role") == "slot"
    return op(e, e.fact(e.source, "parent")) == name if in_slot else comes_from(e, name)


STEPS = {
    "space": lambda e: True,  # It only parts two sentences.
    "limit": lambda e: ends(e, "limit"),
    "unsupported": lambda e: ends(e, "unsupported") and e.step.line == e.run.line,
    "internal_error": lambda e: ends(e, "internal_error"),
    "raised": lambda e: ends(e, e.said.error) and e.said.error[0].isupper(),
    "start": lambda e: threads(e) and not any(map(e.after.state, threads(e))),
    "start_dataset": lambda e: not threads(e) and e.places("output") and not e.after.states,
    "start_queue": lambda e: e.places("queue") and not any(map(e.after.of, e.places("queue"))),
    "start_idle": lambda e: not e.trace.tokens,
    "truncated_start": lambda e: e.trace.truncated and e.said.count == len(e.later),
    "truncated": lambda e: e.trace.truncated and e.step.printed == len(e.run.stdout),
    "started": lambda e: (
        sum(bool(e.after.state(t)) > bool(e.before.state(t)) for t in threads(e)) == e.said.count
    ),
    "produced": lambda e: produces(e) and in_order(e),
    "produced_shuffled": produces,
    "enqueued": enters,
    "enqueued_constant": constant,
    "enqueued_again": lambda e: constant(e) and has_enqueued(e),
    "enqueued_late": lambda e: constant(e) and too_late(e),
    "enqueued_many": lambda e: enters(e) and len(e.tokens) == e.said.count and not e.moved(e.actor),
    "enqueued_some": lambda e: enters(e) and full(e, e.queue),
    "enqueued_by_program": lambda e: enters(e) and e.actor is None,
    "parsed": lambda e: enters(e) and e.tokens[0] not in e.before.where,
    "rest": lambda e: (
        full(e, e.queue) and (not e.actor or len(e.after.of(e.actor)) == e.said.count)
    ),
    "resumed": lambda e: enters(e) and e.before.state(e.actor) == "waits_room",
    "full": lambda e: full(e, e.queue) and (e.actor is None or e.target == e.actor),
    "asked": asks,
    "asked_empty": lambda e: asks(e) and starves(e),
    "empty": starves,
    "below_minimum": lambda e: (
        0 < len(e.after.of(e.queue)) <= e.said.floor == e.fact(e.queue, "min_after_dequeue")
        and not e.after.closed(e.queue)
    ),
    "filled": lambda e: from_front(e) and e.target == e.batch and numbered(e),
    "filled_random": lambda e: at_random(e) and e.target == e.batch and numbered(e),
    "took": lambda e: from_front(e) and e.target == e.actor,
    "took_random": lambda e: at_random(e) and e.target == e.actor,
    "received": lambda e: from_front(e) and any(map(e.moved, e.places("output"))),
    "received_random": lambda e: at_random(e) and any(map(e.moved, e.places("output"))),
    "opened_file": from_front,
    "read": reads_next,
    "delivered": lambda e: complete(e) and len(members(e)) == e.said.count and rightly_taken(e),
    "delivered_columns": lambda e: arrays(e, scalar=True) and not members(e)[0].cut,
    "delivered_rows": lambda e: arrays(e, scalar=True) and members(e)[0].cut,
    "delivered_columns_stacked": lambda e: arrays(e, scalar=False),
    "delivered_rows_stacked": lambda e: arrays(e, scalar=False),
    "delivered_to_thread": lambda e: e.after.where[e.batch] == e.actor,
    "padded": lambda e: 0 < max(padding(e)) < len(members(e)) and numbered(e),
    "padded_to_shape": lambda e: padding(e) and numbered(e),
    "remainder": lambda e: to_program(e) and not complete(e) and len(members(e)) == e.said.count,
    "smaller": lambda e: 0 < left(e) == e.said.size < e.said.count,
    "short": lambda e: 0 < left(e) == e.said.size < e.said.count and gets_end(e),
    "exhausted": lambda e: left(e) == 0 and gets_end(e),
    "epochs_done": lambda e: changed_to(e, "finished") and e.fact(e.actor, "role") == "producer",
    "retired": lambda e: (
        changed_to(e, "finished") == [e.actor]
        and any(map(e.after.closed, e.trace.places[e.actor].inputs))
    ),
    "closed": lambda e: (
        closes(e) and {e.after.state(t) for t in team(e)} <= {"finished", "failed", "stopped"}
    ),
    "closed_by_program": lambda e: closes(e) and e.actor is None,
    "cancelled": lambda e: closes(e) and not first_to_stop(e),
    "crashed": lambda e: fails(e) and first_to_stop(e),
    "crashed_too": lambda e: fails(e) and not first_to_stop(e),
    "crashed_alone": lambda e: fails(e) and all(o.step.kind != "cancelled" for o in e.later),
    "stopped": lambda e: threads(e) and all(o.step.kind != "stopped" for o in e.earlier),
    "revealed": lambda e: not first_to_stop(e),
    "timed_out": stuck,
    "hung": lambda e: stuck(e) and ends(e, "hang"),
    "hung_unstarted": lambda e: ends(e, "hang") and not any(map(e.after.state, threads(e))),
    "opened": lambda e: loops(e) == 1 and e.said.name == e.fact(e.actor, "name"),
    "reopened": lambda e: loops(e) == e.said.count and e.said.name == e.fact(e.actor, "name"),
    "opened_unnamed": lambda e: loops(e) == 1 and e.said.line == e.fact(e.actor, "line"),
    "reopened_unnamed": lambda e: (
        loops(e) == e.said.count and e.said.line == e.fact(e.actor, "line")
    ),
    "afresh": lambda e: replays(e) is not True,
    "replays": lambda e: replays(e) is not False,
    "buffered": lambda e: stays(e, "shuffle") and holds(e),
    "refilled": lambda e: stays(e, "shuffle") and full(e, e.actor),
    "collected": lambda e: (
        len(e.after.of(e.target)) == e.said.size
        and called(e, f"batch({e.said.count})", f"padded_batch({e.said.count})")
    ),
    "arrived": lambda e: (
        (e.tokens[0] in e.moved(e.actor) or loader_claims.is_built_in_the_output(e))
        and rightly_taken(e)
    ),
    "cached": lambda e: stays(e, "cache"),
    "skipped": lambda e: thrown_away(e, f"skip({e.said.count})"),
    "dropped": lambda e: (
        thrown_away(e, f"batch({e.said.count})", f"padded_batch({e.said.count})")
        and len(e.after.of(e.tokens[0])) < e.said.count
    ),
    "repeated": begins_pass,
    "repeated_fused": lambda e: (
        begins_pass(e) and op(e, e.upstream(e.actor)[0]).startswith("shuffle")
    ),
    "cut_off": lambda e: called(e, f"take({e.said.count})"),
    "cut_off_buffer": lambda e: thrown_away(e, "take") and called(e, f"take({e.said.count})"),
    "ended": lambda e: gets_end(e, ""),
    "out_of_range": gets_end,
    "leaked": in_both,
    "in_both": lambda e: in_both(e) and e.after.state(e.step.leaked[0]) == "leaked",
    "rejected_filter": lambda e: thrown_away(e, "filter"),
    "rejected_while": lambda e: thrown_away(e, "take_while"),
    "rejected_shard": lambda e: thrown_away(e, "shard"),
    "rejected_unique": lambda e: thrown_away(e, "unique"),
    "rejected_window": lambda e: thrown_away(e, "window"),
    "ignored": lambda e: op(e) == "ignore_errors()",
    "switched": lambda e: op(e) == "concatenate",
    "chosen": lambda e: op(e) == "choose_from_datasets" and e.said.number == value(e),
    "sampled": lambda e: op(e) == "sample_from_datasets" and reads_selected(e),
    "selected_ended": lambda e: op(e).endswith("_from_datasets") and selected_is_empty(e),
    "paired": lambda e: stays(e, "zip") and len(e.after.of(e.actor)) <= e.said.number,
    "unpaired": lambda e: (
        thrown_away(e, "zip") and len(e.tokens) < max(2, len(e.trace.places[e.actor].inputs))
    ),
    "gathered": lambda e: stays(e, "window") and holds(e),
    "unwindowed": lambda e: (
        thrown_away(e, "window") and len(e.tokens) < e.fact(e.actor, "capacity")
    ),
    "call_started": lambda e: stays(e, "map") and holds(e),
    "call_handed_over": lambda e: stays(e, "map"),
    "opened_for_worker": lambda e: stays(e, "interleave"),
    "split": lambda e: op(e) == "unbatch()" and len(e.moved(e.actor)) == e.said.count,
    "slotted": takes_slot,
    "turn": lambda e: has_turn(e, ("turn", 1)),
    "same_turn": keeps_turn,
    "any_turn": lambda e: has_turn(e, ("any_turn", 0)),
    "used_up": lambda e: e.source == e.actor and e.target is None,
    "sorted_in": lambda e: stays(e, "group_by_window"),
    "starved": lambda e: not e.after.of(own_queue(e, e.actor)),
    "prefetched": prefetches,
    "prefetched_early": lambda e: prefetches(e) and not asked_for(e),
    "drained": lambda e: changed_to(e, "finished") == [e.actor],
}

JOURNEYS = {
    "source": lambda e: next_in(e, "source"),
    "file": lambda e: next_in(e, "file") or next_inside(e, "files"),
    "inner_source": lambda e: next_inside(e, "source"),
    "member": in_window,
    "generator": lambda e: comes_from(e, "from_generator"),
    "pick": lambda e: 1 < picked(e) == e.said.pool,
    "pick_draining": lambda e: 1 < picked(e) == e.said.pool and not refills(e),
    "pick_only": lambda e: picked(e) == 1,
    "pick_oldest": older,
    "batch": lambda e: e.kind(e.original) == "batch",
    "cache": lambda e: comes_from(e, "cache"),
    "cache_copy": lambda e: comes_from(e, "cache") and e.before.of(e.source)[-1] == e.original,
    "mapped": lambda e: e.step.departed_as != e.tokens,
    "zip": lambda e: comes_from(e, "zip") and not e.after.of(e.source),
    "window": lambda e: comes_from(e, "window"),
    "piece": lambda e: comes_from(e, "unbatch") and e.before.of(e.source)[0] == e.original,
    "queue": lambda e: (
        comes_from(e, "prefetch", "inject_prefetch") and e.before.of(e.source)[0] == e.original
    ),
    "inner": lambda e: leaves_stage(e, "interleave"),
    "inner_flat": lambda e: leaves_stage(e, "flat_map"),
    "inner_unordered": lambda e: leaves_stage(e, "interleave"),
    "finished": lambda e: comes_from(e, "map") and 1 < len(e.before.of(e.source)) == e.said.pool,
    "finished_last": lambda e: comes_from(e, "map") and len(e.before.of(e.source)) == 1,
    "oldest_call": lambda e: comes_from(e, "map") and e.original == oldest(e),
    "finished_call": lambda e: comes_from(e, "map"),
    "group": lambda e: e.source is None or comes_from(e, "group_by_window"),
}

# test_leaks.py shows that undoing each cause ends the leak.
LEAKS = {
    "reshuffle": lambda e: ops_above(e, "shuffle"),
    "unseeded": lambda e: ops_above(e, "shuffle")[-1] > 1,
    "shuffles": lambda e: ops_above(e, "shuffle")[0] == 1,
    "repeat": lambda e: ops_above(e, "repeat")[-1] > 1,
    "ranges": lambda e: ops_above(e, ("take", "skip"))[0] == 1,
}

CLAIMS = {
    f"{table}.{key}": check
    for table, checks in {
        "step": STEPS | loader_claims.STEPS,
        "journey": JOURNEYS | loader_claims.JOURNEYS,
        "leak": LEAKS,
    }.items()
    for key, check in checks.items()
}


def inputs(e, thread):
    return [place for place in e.trace.places[thread].inputs if e.kind(place) == "queue"]


def gives_nothing(e, queue):
    floor = e.fact(queue, "min_after_dequeue", 0)
    return len(e.after.of(queue)) <= floor and not e.after.closed(queue)


def moves_no_more(e, thread):
    is_renewed = e.fact(thread, "role") in ("prefetch", "process")  # Each pass starts a new one.
    return is_renewed or all(o.after.state(thread) == e.after.state(thread) for o in e.later[-1:])


# A queue serves its lines over several steps, so these hold whenever it has come to rest.
STATES = {
    "": lambda e, t: not e.after.of(t),
    "ready": lambda e, t: e.fact(t, "role") != "prefetch" or not full(e, own_queue(e, t)),
    "holds": lambda e, t: e.after.of(t),
    "opened": lambda e, t: any(e.kind(place) == "files" for place in e.trace.places[t].inputs),
    "waits_room": lambda e, t: full(e, own_queue(e, t)) and not e.after.closed(own_queue(e, t)),
    "waits_data": lambda e, t: any(gives_nothing(e, queue) for queue in inputs(e, t)),
    "waits_name": lambda e, t: any(gives_nothing(e, queue) for queue in inputs(e, t)),
    "ran_out": lambda e, t: e.fact(e.trace.places[t].inputs[0], "total") >= 0,
    "finished": moves_no_more,
    "stopped": moves_no_more,
    "failed": moves_no_more,
}

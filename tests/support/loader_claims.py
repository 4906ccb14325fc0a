"""For each sentence about a DataLoader, what must be so in a Trace when it is shown."""


def with_role(e, role):
    return [name for name, place in e.trace.places.items() if place.role == role]


def positions(e, tokens):
    return [origin.position for token in tokens for origin in e.trace.tokens[token].origins]


def is_worker(e):
    return e.actor is not None and e.fact(e.actor, "role") == "process"


def place_of(e, token):
    holder = e.after.where.get(token)
    return holder if holder is None or isinstance(holder, str) else place_of(e, holder)


def workers(e, state):
    return [name for name in with_role(e, "process") if name in e.step.states] and all(
        each.name == state
        for name, each in e.step.states.items()
        if name in with_role(e, "process")
    )


def count_of_workers(e):
    return sum(name in e.step.states for name in with_role(e, "process"))


def ordered(e):
    drawn = e.moved(e.actor)
    is_unloaded = all(e.after.state(token) == "unloaded" for token in drawn)
    return e.fact(e.actor, "role") == "sampler" and len(drawn) == e.said.count and is_unloaded


def drawn(e):
    return positions(e, e.moved(e.actor))


def is_permutation(e):
    return ordered(e) and len(set(drawn(e))) == len(drawn(e))


def pads(e):
    before, total = positions(e, e.before.of(e.actor)), len(e.after.of(e.actor))
    repeats = (before * e.said.replicas)[: len(e.tokens)]
    return positions(e, e.tokens) == repeats and not total % e.said.replicas


def cuts(e):
    is_end = e.before.of(e.actor)[-len(e.tokens) :] == e.tokens
    return is_end and not len(e.after.of(e.actor)) % e.said.replicas


def deals(e):
    return e.tokens == e.before.of(e.actor)[e.said.rank :: e.said.replicas] == e.after.of(e.actor)


def hands_out(e, kind):
    return all(
        e.kind(place_of(e, token)) == kind and e.after.state(token) == "unloaded"
        for token in e.tokens
    )


def loads(e):
    (token,) = e.tokens
    is_index = [str(position) for position in positions(e, e.tokens)] in ([], [e.said.index])
    return is_index and e.after.state(token) == "" and e.before.state(e.original) == "unloaded"


def yields(e):
    source = e.trace.tokens[e.tokens[0]].origins[0].source
    return source in e.trace.places[place_of(e, e.tokens[0])].inputs


def is_done(e):
    return e.kind(e.tokens[0]) == "example" or e.after.state(e.tokens[0]) == "done"


def waits_its_turn(e):
    arrivals = [other.tokens for other in e.later if other.step.kind == "arrived"]
    return is_done(e) and e.target == e.actor and arrivals[:1] != [e.tokens]


def is_short(e):
    batch = e.tokens[0]
    return e.kind(e.target) == "bin" and 0 < len(e.after.of(batch)) < e.trace.tokens[batch].slots


def comes_from_worker(e):
    return is_done(e) and e.fact(e.source, "number") == e.said.worker


def was_handed_out_first(e):
    """Each worker finishes its batches in order, and the program takes none ahead of its turn."""
    others = [t for name in with_role(e, "process") for t in e.after.of(name)]
    same = [
        t for t in others if e.trace.places[e.after.where[t]].panel == e.fact(e.source, "panel")
    ]
    is_numbered_in_turn = e.kind(e.tokens[0]) == "batch" and not with_role(e, "copy")
    is_first = not is_numbered_in_turn or all(token > e.tokens[0] for token in same)
    return comes_from_worker(e) and is_first


def is_built_in_the_output(e):
    """Without workers, a batch is put together where it is delivered."""
    inputs = [e.fact(name, "role") for name in e.trace.places[e.actor].inputs]
    return e.fact(e.actor, "role") == "loader" and "process" not in inputs and e.target == e.actor


STEPS = {
    "start_loader": lambda e: e.index == 0 and with_role(e, "loader"),
    "loader_began": lambda e: not count_of_workers(e),
    "workers_forked": lambda e: workers(e, "ready") and count_of_workers(e) == e.said.count,
    "workers_kept": lambda e: (
        workers(e, "ready")
        and not any(e.before.state(name) == "finished" for name in e.step.states)
    ),
    "workers_exited": lambda e: workers(e, "finished") and e.later[0].step.kind == "ended",
    "order_sequential": lambda e: ordered(e) and drawn(e) == list(range(e.said.count)),
    "order_random": is_permutation,
    "order_subset": ordered,
    "order_replacement": ordered,
    "order_weighted": ordered,
    "order_seeded": lambda e: ordered(e) and sorted(drawn(e)) == list(range(e.said.count)),
    "order_padded": pads,
    "order_cut": cuts,
    "order_shared": deals,
    "handed_to_worker": lambda e: is_worker(e) and hands_out(e, "thread"),
    "handed_to_program": lambda e: e.actor is None and hands_out(e, "output"),
    "loaded": lambda e: e.actor is None and loads(e),
    "loaded_from_copy": lambda e: place_of(e, e.tokens[0]) == e.actor and loads(e),
    "yielded": lambda e: e.actor is None and yields(e),
    "yielded_by_copy": lambda e: is_worker(e) and yields(e),
    "held_back": waits_its_turn,
    "dropped_indices": lambda e: e.kind(e.target) == "bin" and not e.after.of(e.actor),
    "dropped_last": is_short,
    "copy_ran_out": lambda e: e.after.state(e.actor) == "ran_out",
    "worker_failed": lambda e: is_worker(e) and not e.moved(e.actor),
}
JOURNEYS = {
    "collated": lambda e: is_done(e) and not e.moved(e.actor),
    "in_order": was_handed_out_first,
    "unordered": comes_from_worker,
}

"""Checks of the conclusions of a run that fails or hangs."""

FAILURE = {
    "unstarted": lambda p, f: not p.start_queue_runners and not p.stdout,
    "waits": lambda p, f: p.run.outcome == "hang",
    "false_end": lambda p, f: p.lines[-1].endswith("OutOfRangeError") and p.run.crashed,
    "revealed": lambda p, f: p.run.outcome == f.error and p.steps("crashed"),
    "after_output": lambda p, f: (p.run.outcome, len(p.lines)) == (f.error, f.count),
    "before_output": lambda p, f: (p.run.outcome, p.stdout) == (f.error, ""),
}

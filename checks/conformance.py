"""Compares the simulator with real TensorFlow and PyTorch, and fails on any difference."""

import difflib
import time
from collections import Counter
from pathlib import Path

import click

from checks import corpus, findings, races, recordings
from checks.agreement import agrees, result_of
from checks.pipelines import TORCH_GENERATORS
from checks.reference import Pythons, Result, ask
from pipeline_core import Run, run

MAX_REFUSED = 0.05  # Of the generated programs. Refusing everything must not pass.
RECORDED = 60  # Of each group of generated programs, the tests keep so many.
RANDOM = ("generated", "loaders")
RECORDINGS = ("presets", "cases", *RANDOM)  # Whole programs have their results beside them.
VERDICTS = ("deterministic", "racy", "refused", "different")
_PYTHON = click.Path(exists=True, dir_okay=False, path_type=Path)


def observe(pythons: Pythons, runs: dict[str, Run], repeat: int) -> dict[str, Result]:
    """One real run for each source: one that disagrees, if there is any."""
    seen = {}
    for source, results in ask(pythons, runs, f"--repeat={repeat}").items():
        odd = (real for real in dict.fromkeys(results) if not agrees(source, runs[source], real))
        seen[source] = next(odd, results[0])
    # A stalled machine can look like a hang, and a race can end in a way too rare to search for.
    # Neither happens again, as a real difference does.
    doubtful = [
        source
        for source, real in seen.items()
        if (runs[source].racy or real.outcome == "hang") and not agrees(source, runs[source], real)
    ]
    for source, results in ask(pythons, doubtful, "--repeat=3", "--patience=6").items():
        fitting = [real for real in results if agrees(source, runs[source], real)]
        if len(fitting) > len(results) / 2:
            seen[source] = fitting[0]
    return seen


def verdict(source: str, simulated: Run, real: Result | None) -> str:
    if real is None:
        return "refused"
    if not agrees(source, simulated, real):
        return "different"
    return "racy" if simulated.racy else "deterministic"


def describe(source: str, simulated: Run, real: Result | None) -> str:
    def lines(result: Result) -> list[str]:
        return [*result.stdout.splitlines(), f"=> {result.outcome}, line {result.line}"]

    report = [f"{number:3} {line}" for number, line in enumerate(source.splitlines(), 1)]
    if real is not None:
        ours = lines(result_of(simulated))
        report += difflib.unified_diff(lines(real), ours, "real", "simulator", lineterm="")
        report.append(f"real: {real.message[-300:]}\nquoted as: {simulated.quote}")
    report.append(f"simulator{' (racy)' if simulated.racy else ''}: {simulated.message}")
    return "\n".join(report)


def _races(pythons: Pythons, programs: dict[str, str], runs: int) -> list[str]:
    found = list(races.verdicts(pythons, programs, runs))
    tally = ", ".join(f"{n} {verdict}" for verdict, n in Counter(v for _, v, _ in found).items())
    click.echo(f"{len(programs)} racy programs, {runs} runs each; their distinct outputs: {tally}")
    return races.failures(programs, found)


@click.command(help=__doc__)
@click.option("--tensorflow", default=".venv-tf/bin/python", type=_PYTHON, help="Its Python.")
@click.option("--torch", default=".venv-torch/bin/python", type=_PYTHON, help="Its Python.")
@click.option("--count", default=360, type=click.IntRange(0), help="Random TensorFlow programs.")
@click.option("--loaders", default=360, type=click.IntRange(0), help="Random PyTorch programs.")
@click.option("--seed", default=0, help="Decides the random programs.")
@click.option("--repeat", default=1, type=click.IntRange(1), help="Real runs of each.")
@click.option("--only", default="", help="Only the programs whose names contain this.")
@click.option("--record", is_flag=True, help="Rewrite these programs in tests/recordings.")
@click.option(
    "--races", "race_runs", default=25, type=click.IntRange(0), help="Runs of each racy program."
)
def main(
    count: int,
    loaders: int,
    seed: int,
    repeat: int,
    only: str,
    record: bool,
    race_runs: int,
    **pythons: Path,
) -> None:
    began = time.monotonic()
    everything = {
        "presets": corpus.shown(),
        "cases": corpus.cases(),
        "programs": corpus.whole(
            "exact", "corners", "mistakes", "racy", "counts", "timed", "torch"
        ),
        "generated": corpus.generated(count, seed),
        "loaders": corpus.generated(loaders, seed, TORCH_GENERATORS),
    }
    groups = {g: {n: s for n, s in named.items() if only in n} for g, named in everything.items()}
    runs = {source: run(source) for named in groups.values() for source in named.values()}
    if not runs and only not in "findings":
        raise click.UsageError(f"no program's name contains {only}")
    # An internal error goes to the framework too, so that it counts as a difference.
    answered = {
        source: r for source, r in runs.items() if r.outcome not in ("unsupported", "limit")
    }
    try:
        seen = observe(pythons, answered, repeat)
    except RuntimeError as error:
        raise click.ClickException(str(error)) from None

    tallies: dict[str, Counter[str]] = {group: Counter() for group in groups}
    failures = []
    for group, named in groups.items():
        for name, source in named.items():
            found = verdict(source, runs[source], seen.get(source))
            tallies[group][found] += 1
            if found == "different" or (found == "refused" and group in ("presets", "cases")):
                failures.append(f"{found}: {name}")
                click.echo(f"\n{failures[-1]}\n{describe(source, runs[source], seen.get(source))}")
    for group in RANDOM:
        if tallies[group]["refused"] > MAX_REFUSED * len(groups[group]):
            failures.append(f"more than {MAX_REFUSED:.0%} of the group {group} were refused")

    if record:
        for group in RECORDINGS:
            entries = {n: r for n, r in recordings.read(group).items() if only not in n}
            chosen = groups[group].items()
            entries |= {n: recordings.Recording(s, seen[s]) for n, s in chosen if s in seen}
            kept = [(name, entries[name]) for name in everything[group] if name in entries]
            recordings.write(group, dict(kept[:RECORDED] if group in RANDOM else kept))
    click.echo(" " * 10 + "".join(f"{column:>15}" for column in VERDICTS))
    for group, tally in tallies.items():
        click.echo(f"{group:10}" + "".join(f"{tally[column]:15}" for column in VERDICTS))
    shown = groups["presets"] | groups["programs"]
    racy = {name: source for name, source in shown.items() if source in seen and runs[source].racy}
    failures += _races(pythons, racy if race_runs else {}, race_runs)
    if only in "mixing":
        orders = dict(races.whole_orders(pythons))
        click.echo(f"whole orders at real sizes: {sum(orders.values())} of {len(orders)} equal")
        failures += [f"another order: {link}" for link, equal in orders.items() if not equal]
    if only in "findings":
        failures += findings.failures(pythons)
        click.echo(f"programs with a finding, their fixes and sound ones: {len(findings.trials())}")
    click.echo(f"{sum(map(len, groups.values()))} programs in {time.monotonic() - began:.0f} s")
    if failures:
        raise click.ClickException("\n".join(["the simulator does not conform", *failures]))


if __name__ == "__main__":
    main()

import compileall
import sys
from pathlib import Path

import click

from checks.bench import clock, commands, live, load, pages, scale, searches
from pipeline_core.paths import ROOT

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        commands.run,
        commands.export,
        commands.check,
        pages.pages,
        live.live,
        load.change,
        load.load,
        searches.large,
        searches.counts,
        scale.orders,
        scale.inspect,
        clock.clock,
        clock.sample,
    )
}


@click.command()
@click.option("--tensorflow", required=True, help="A Python that has TensorFlow.")
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(tensorflow: str, names: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all. Fails if a target is missed."""
    # pip compiles what it installs, TensorFlow included, but not an editable checkout.
    compileall.compile_dir(ROOT / "pipeline_core", quiet=1)
    met = True
    for name in names or BENCHMARKS:
        for figure in BENCHMARKS[name](str(Path(tensorflow).absolute())):
            click.echo(figure)
            met &= figure.met
    sys.exit(not met)


main()

"""What a change costs the server, and how large a class it holds."""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, cycle
from pathlib import Path
from random import Random
from shutil import unpack_archive
from statistics import median, quantiles
from urllib.parse import urlencode

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg

from checks import app
from checks.bench.figure import Figure
from checks.bench.visitors import SliderVisitor, Visitor, connect_to
from pipeline_core.lessons.links import LESSONS
from pipeline_core.paths import ROOT

CLASS, PAUSE, MINUTE = 30, 2.0, 60.0
_SLOWEST = 4  # Times a lone visitor's median, for the 95th percentile.
_ROUTES = "batch", "batch_join", "shuffle", "stage_order", "queue_runners", "tfrecord"  # Released.
_RELEASE = "e900488"
_CHANGES = 40  # Of each lesson, for their cost.


def _family(server: app.Server) -> list[psutil.Process]:
    process = psutil.Process(server.pid)
    return [process, *process.children()]


async def _cpu_seconds(server: app.Server, visiting: type[Visitor], route: str) -> float:
    """Of the server and its workers, for one change. All kinds of visitor make the same ones."""

    def used() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in _family(server))

    async with connect_to(server.url) as socket:
        visitor, dice = visiting(socket, route), Random(route)
        await visitor.rerun(BackMsg())
        before = used()
        for _ in range(_CHANGES):
            await visitor.change_a_number(dice)
        return float("inf") if visitor.errors else (used() - before) / _CHANGES


def change(tensorflow: str) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.tar")
        subprocess.run(["git", "archive", "-o", archive, _RELEASE], cwd=ROOT, check=True)
        unpack_archive(archive, folder)
        start = f"import sys; sys.path.insert(0, {folder!r}); import pipeline_core.__main__"
        command = sys.executable, "-c", start, "--no-browser", "--port"
        with app.serving() as server, app.serving(command) as released:
            sides = (server, Visitor), (released, SliderVisitor)
            costs = [[asyncio.run(_cpu_seconds(*s, route)) for s in sides] for route in _ROUTES]
    now, then = (1000 * sum(side) / len(side) for side in zip(*costs, strict=True))
    detail = f"{now:.1f} ms against {then:.1f} ms"
    yield Figure(f"a change: CPU, as a share of {_RELEASE}'s", now / then, detail, most=0.5)


async def _visit(url: str, route: str, dice: Random, pause: float, turns: int) -> list[float]:
    """The time that each change took. An error counts as infinite."""
    await asyncio.sleep(dice.uniform(0, pause))
    async with connect_to(url) as socket:
        visitor, times = Visitor(socket, route), []
        await visitor.rerun(BackMsg())
        start = time.monotonic()
        for turn in range(1, turns + 1):
            # People do not keep time, so now and then several of them click at once.
            await asyncio.sleep(start + (turn + dice.uniform(-0.5, 0.5)) * pause - time.monotonic())
            times.append(await visitor.change_a_number(dice))
        return times + [float("inf")] * visitor.errors


async def _loop_for_ever(url: str, until: float) -> None:
    """One visitor who runs one endless program after another."""
    async with connect_to(url) as socket:
        visitor = Visitor(socket, "playground")
        while (now := time.monotonic()) < until:
            visitor.query = urlencode({"code": f"while True: x = {now}"})
            await visitor.rerun(BackMsg())


async def _beside_a_loop(server: app.Server) -> tuple[list[float], float]:
    loop = _loop_for_ever(server.url, time.monotonic() + MINUTE)
    return (await asyncio.gather(_class(server, CLASS, MINUTE, "loop"), loop))[0]


async def _class(
    server: app.Server, size: int, seconds: float, seed: str = ""
) -> tuple[list[float], float]:
    """All times, and the most memory that the server and its workers held."""
    routes, turns = cycle(LESSONS), round(seconds / PAUSE)
    visits = asyncio.gather(
        *(
            _visit(server.url, next(routes), Random(f"{seed}{size}.{n}"), PAUSE, turns)
            for n in range(size)
        )
    )
    megabytes = 0.0
    while not visits.done():
        with suppress(psutil.NoSuchProcess):
            megabytes = max(megabytes, sum(p.memory_info().rss for p in _family(server)) / 2**20)
        await asyncio.wait([visits], timeout=0.5)
    return [time for times in visits.result() for time in times], megabytes


def _p95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


def load(tensorflow: str) -> Iterator[Figure]:
    with app.serving() as server:
        turns = round(MINUTE / PAUSE)
        visits = (asyncio.run(_visit(server.url, r, Random(r), 0.2, turns)) for r in LESSONS)
        alone = median(time for times in visits for time in times)
        times, megabytes = asyncio.run(_class(server, CLASS, MINUTE))
        yield Figure(f"{CLASS} visitors: errors", times.count(float("inf")), most=0)
        detail = f"{1000 * _p95(times):.0f} ms against {1000 * alone:.0f} ms"
        name = f"{CLASS} visitors: 95th percentile, times alone"
        yield Figure(name, _p95(times) / alone, detail, most=_SLOWEST)
        yield Figure(f"{CLASS} visitors: server MB", megabytes, most=400)
        slowed, megabytes = asyncio.run(_beside_a_loop(server))
        detail = f"{1000 * _p95(slowed):.0f} ms, {megabytes:.0f} MB"
        yield Figure("the same beside an endless loop", _p95(slowed) / alone, detail, most=_SLOWEST)
        largest = {"times alone": 0, "a second": 0}
        for size in count(10, 10):
            slow = _p95(times if size == CLASS else asyncio.run(_class(server, size, MINUTE))[0])
            if slow > 1:
                break
            largest["a second"] = size
            if slow <= _SLOWEST * alone:
                largest["times alone"] = size
        yield Figure(f"largest class within {_SLOWEST} times alone", largest["times alone"])
        yield Figure("largest class within a second", largest["a second"], least=100)

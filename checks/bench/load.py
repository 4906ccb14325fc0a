"""A class of visitors on loopback. They speak Streamlit's protocol, so they need no browsers."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, cycle
from random import Random
from statistics import median, quantiles
from typing import NamedTuple
from urllib.parse import urlencode

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from checks import app
from checks.bench.figure import Figure
from pipeline_core.lessons.links import LESSONS
from pipeline_core.ui.lesson_page import HEAD_START

CLASS, PAUSE, MINUTE = 30, 2.0, 60.0
_SLOWEST = 4  # Times a lone visitor's median, for the 95th percentile.


class Slider(NamedTuple):
    low: int
    high: int
    value: int
    fragment: str


class Visitor:
    def __init__(self, socket: ClientConnection, route: str) -> None:
        self.socket, self.route = socket, route
        self.query, self.errors = "", 0
        self.sliders: dict[str, Slider] = {}

    async def rerun(self, message: BackMsg) -> float:
        """Seconds until the server has sent all of its answer."""
        message.rerun_script.page_name, message.rerun_script.query_string = self.route, self.query
        start, self.sliders = time.perf_counter(), {}
        await self.socket.send(message.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = answer.delta.new_element
            self.errors += element.HasField("exception")
            if answer.HasField("page_info_changed"):
                self.query = answer.page_info_changed.query_string
            elif element.HasField("slider") and not element.slider.options:
                slider = element.slider
                numbers = map(int, (slider.min, slider.max, (slider.value or slider.default)[0]))
                low, high, value = numbers
                self.sliders[slider.id] = Slider(low, high, value, answer.delta.fragment_id)
            elif answer.HasField("script_finished"):
                return time.perf_counter() - start

    async def move_a_slider(self, dice: Random) -> float:
        name, slider = dice.choice(list(self.sliders.items()))
        near = range(max(slider.low, slider.value - 2), min(slider.high, slider.value + 2) + 1)
        message = BackMsg()
        message.rerun_script.fragment_id = slider.fragment
        widget = message.rerun_script.widget_states.widgets.add(id=name)
        widget.double_array_value.data.append(dice.choice([n for n in near if n != slider.value]))
        before, seconds = self.query, await self.rerun(message)
        self.errors += self.query == before  # The change did not take.
        return seconds - HEAD_START  # A fixed pause on both sides would flatter every ratio.


def _connect(url: str) -> connect:
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    return connect(address, subprotocols=[Subprotocol("streamlit")], max_size=None, proxy=None)


async def _visit(url: str, route: str, dice: Random, pause: float, turns: int) -> list[float]:
    """The time that each change took. An error counts as infinite."""
    await asyncio.sleep(dice.uniform(0, pause))
    async with _connect(url) as socket:
        visitor, times = Visitor(socket, route), []
        await visitor.rerun(BackMsg())
        start = time.monotonic()
        for turn in range(1, turns + 1):
            # People do not keep time, so now and then several of them click at once.
            await asyncio.sleep(start + (turn + dice.uniform(-0.5, 0.5)) * pause - time.monotonic())
            times.append(await visitor.move_a_slider(dice))
        return times + [float("inf")] * visitor.errors


async def _loop_for_ever(url: str, until: float) -> None:
    """One visitor who runs one endless program after another."""
    async with _connect(url) as socket:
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
    process, megabytes = psutil.Process(server.pid), 0.0
    while not visits.done():
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children()]
            megabytes = max(megabytes, sum(p.memory_info().rss for p in family) / 2**20)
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
        yield Figure("largest class within a second", largest["a second"])

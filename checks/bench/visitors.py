"""Visitors that speak Streamlit's protocol, so that they need no browsers."""

import json
import time
from random import Random

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import parse_link
from pipeline_core.lessons.settings import Number

_LARGEST = 100  # The settings that go higher are seeds.


def connect_to(url: str) -> connect:
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    return connect(address, subprotocols=[Subprotocol("streamlit")], max_size=None, proxy=None)


class Visitor:
    def __init__(self, socket: ClientConnection, route: str) -> None:
        self.socket, self.route = socket, route
        self.query, self.errors = "", 0
        self.elements: list[tuple[Element, str]] = []  # Each with its fragment.

    @property
    def link(self) -> Link:
        return parse_link(f"{self.route}?{self.query}")

    async def rerun(self, message: BackMsg) -> float:
        """Seconds until the server has sent all of its answer."""
        message.rerun_script.page_name, message.rerun_script.query_string = self.route, self.query
        start, self.elements = time.perf_counter(), []
        await self.socket.send(message.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(await self.socket.recv(decode=False))
            self.errors += answer.delta.new_element.HasField("exception")
            self.elements.append((answer.delta.new_element, answer.delta.fragment_id))
            if answer.HasField("page_info_changed"):
                self.query = answer.page_info_changed.query_string
            elif answer.HasField("script_finished"):
                return time.perf_counter() - start

    async def change_a_number(self, dice: Random) -> float:
        """Raises or lowers one of the lesson's numbers by 1 or 2."""
        link, message = self.link, BackMsg()
        numbers = [s for s in link.lesson.settings if isinstance(s, Number) and s.high <= _LARGEST]
        setting = dice.choice([each for each in numbers if each.name in link.settings])
        old = link.values[setting.name] or 0
        near = range(max(setting.low, old - 2), min(setting.high, old + 2) + 1)
        value = dice.choice([number for number in near if number != old])
        widget = message.rerun_script.widget_states.widgets.add()
        message.rerun_script.fragment_id = self.fill(widget, setting.name, value)
        seconds = await self.rerun(message)
        self.errors += self.link.values[setting.name] != value  # The change did not take.
        return seconds

    def fill(self, widget: WidgetState, name: str, value: int) -> str:
        """Gives the widget the state that makes this change, and returns its fragment."""
        components = [(element.bidi_component, fragment) for element, fragment in self.elements]
        player, fragment = next(each for each in components if each[0].component_name == "player")
        address = str(self.link.changed(**{name: value}))
        request = {"do": "go", "address": address, "id": time.time(), "room": "desk"}
        widget.id, widget.json_value = player.id, json.dumps({"request": request})
        return fragment


class SliderVisitor(Visitor):
    """For the release that a change's cost is compared with, whose numbers are sliders."""

    def fill(self, widget: WidgetState, name: str, value: int) -> str:
        slider, fragment = next((e.slider, f) for e, f in self.elements if e.slider.label == name)
        widget.id = slider.id
        if slider.options:
            widget.string_array_value.data.append(str(value))
        else:
            widget.double_array_value.data.append(value)
        return fragment

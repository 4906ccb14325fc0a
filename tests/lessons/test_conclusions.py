"""A run's last sentence must be true of what the program printed, whatever the settings."""

import re
from functools import cache
from types import SimpleNamespace

import pytest

from pipeline_core.lessons.conclusions import claims, conclusion
from pipeline_core.lessons.links import parse_link
from pipeline_core.player.rendered_run import render
from pipeline_core.text import Text, catalogue
from tests.support.conclusions import CHECKS, Printed
from tests.support.links import PRESETS, extremes
from tests.support.settings import small_links

EN, ZH = Text("en"), Text("zh")
ROUTES = "shuffle", "stage_order", "batch", "batch_join", "queue_runners", "tfrecord"

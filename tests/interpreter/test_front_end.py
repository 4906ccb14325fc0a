"""The interpreter runs any framework that has a front end."""

import subprocess
import sys
from contextvars import Context

import numpy as np
import pytest

from pipeline_core import run
from pipeline_core.engine.chance import SCHEDULERS
from pipeline_core.engine.errors import Limit, Unsupported
from pipeline_core.engine.world import World
from pipeline_core.interpreter.execution import EXECUTION, Execution
from pipeline_core.interpreter.exposed import Exposed, Module
from pipeline_core.interpreter.fragments import FragmentInterpreter
from pipeline_core.interpreter.front_end import FrontEnd, SharedState
from pipeline_core.paths import ROOT
from pipeline_core.tf.names import all_exports


class ToyTensor(Exposed):
    def __init__(self, size):
        self.array = np.empty(size, np.uint8)


class ToyLoader(Exposed):
    def __init__(self, size):
        self.size = size

    def __iter__(self):
        return iter(range(self.size))


class Toy(FrontEnd):
    """The hooks that it leaves out give None."""

    title, package, alias = "Toy", "toy", "toy"
    eager_tensor, dataset = ToyTensor, ToyLoader

    def __init__(self):
        self.state = SharedState(World(SCHEDULERS["bursty"](0)))

    def choose_dialect(self, outline):
        return []

    def root_module(self, path):
        members = {"empty": ToyTensor, "Loader": ToyLoader}
        return Module("toy", members) if path[0] == "toy" else None

    def can_construct(self, kind):
        return kind in (ToyTensor, ToyLoader)

    def is_fragment(self, outline):
        return "toy" not in outline.imported_names

    def is_earlier_dataset(self, name, outline):
        return False

    def usual_imports(self):
        return {"toy": "import toy"}

    def stand_in(self, name, outline):
        return "3"

    def elements(self, dataset):
        return dataset


def printed(source):
    def interpret():
        EXECUTION.set(execution := Execution(Toy()))
        FragmentInterpreter(execution, {}, assume=False).run_source(source)
        return execution.output.getvalue()

    return Context().run(interpret)


def test_a_program_imports_its_front_ends_framework_and_no_other():
    assert printed("import toy\nprint(sorted(toy.Loader(3), key=lambda x: -x))") == "[2, 1, 0]\n"
    with pytest.raises(Unsupported, match="the module tensorflow"):
        printed("import tensorflow")


def test_a_fragment_gets_its_import_a_stand_in_and_a_loop():
    assert printed("loader = toy.Loader(size)") == "0\n1\n2\n"


def test_the_frameworks_tensors_count_towards_the_memory_limit():
    assert printed("import toy\nfor _ in range(20): last = toy.empty(10**7)") == ""
    with pytest.raises(Limit, match="memory"):
        printed("import toy\nkept = [toy.empty(10**7) for _ in range(20)]")


def test_an_error_about_a_plain_object_names_no_class_of_the_interpreter():
    assert "'object' and 'int'" in run("object() + 1").message


def test_an_outcome_does_not_depend_on_which_files_are_loaded():
    source = "class Coordinator: pass\nCoordinator() + 1"
    script = f"from pipeline_core import run; print(run({source!r}).outcome)"
    fresh = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT)
    all_exports()
    assert fresh.strip() == run(source).outcome

"""No program gets past a limit, or out of its own run."""

import os
import random

import numpy as np
import pytest

from pipeline_core import run

OPENING = "import collections, copy, itertools, json, math, os, random, numpy as np\n"
DOUBLED = "t = ()\nfor _ in range(60):\n    t = (t, t)\n"

TOO_MUCH = [
    "while True: pass",
    "sum(range(10**12))",
    "max(range(10**30))",
    "0.5 in range(10**12)",
    "list(itertools.count())",
    "next(filter(None, itertools.repeat(0)))",
    "collections.deque(itertools.cycle('ab'), maxlen=1)",
    "a, *b = itertools.count()",
    "list(itertools.product([1, 2], repeat=10**9))",
    "{}.keys() | range(10**12)",
    "10**10**10",
    "1 << 10**12",
    "n = 3\nwhile True: n *= n",
    "round(5, -10**9)",
    "math.factorial(10**9)",
    "'a' * 10**10",
    "[0] * 10**10",
    "bytes(10**10)",
    "s = 'ab'\nwhile True: s += s",
    "s = [1]\nwhile True: s.extend(s)",
    "'%1000000000d' % 1",
    "'%*d' % (10**10, 1)",
    "f'{1:10000000000}'",
    "'{:.10000000000f}'.format(1.0)",
    "'a'.ljust(10**10)",
    "('a' * 10**6).replace('a', 'b' * 10**6)",
    "('a' * 10**6).join(['b'] * 10**6)",
    "str(['a' * 10**6] * 10**6)",
    "kept = ['a' * 10**7 + str(n) for n in range(100)]",
    "while True: print('x' * 1000)",
    "def f(): f()\nf()",
    "it = iter([1])\nfor _ in range(10**5): it = map(abs, it)\nnext(it)",
    "t = ()\nfor _ in range(10**5): t = (t,)\n{t: 1}",
    DOUBLED + "str(t)",
    DOUBLED + "{t}",
    DOUBLED + "np.array(t)",
    DOUBLED + "copy.deepcopy(t)",
    DOUBLED + "u = t\nfor _ in range(2): u = (*u,)\nsorted(x for x in (t, u))",
    "np.zeros((10**5, 10**5))",
    "np.arange(10**11)",
    "np.array(range(10**11))",
    "np.ones((10**5, 1)) + np.ones(10**5)",
    "np.ones((10**5, 1)) @ np.ones((1, 10**5))",
    "np.ones((2, 10**5))[np.zeros(10**5, int)]",
    "np.zeros((10**12, 0)).sum(axis=1)",
    "np.concatenate([np.ones(10**6)] * 1000)",
    "np.tile([1], 10**11)",
    "np.bincount([10**11])",
    "np.random.rand(10**11)",
    "np.random.permutation(10**11)",
    "kept = [np.ones(10**6) for _ in range(100)]",
    "random.choices([1], k=10**11)",
    "f = open('a', 'w')\nwhile True: f.write('a' * 10**7)",
    "for n in itertools.count(): os.mkdir(str(n))",
    "x = " + "-" * 150 + "1",
    "#" * 100_001,
]

OUT_OF_REACH = [
    "import subprocess",
    "eval('1')",
    "__import__('os')",
    "().__class__.__base__",
    "type(len).__call__",
    "type('A', (), {})",
    "(lambda: 0).__globals__",
    "(x for x in ()).gi_frame",
    "getattr(print, 'function')",
    "'{0.__globals__}'.format(lambda: 0)",
    "str.format('{0.function}', print)",
    "list(map('{0.members}'.format, [os]))",
    "os.system",
    "os.sep = 'x'",
    "np.memmap",
    "np.ones(1).tofile",
    "np.ones(1).ctypes",
    "np.ndarray(4)",
    "list(map(np.ndarray, [4]))",
    "np.array([1], object).tobytes()",
    "np.array([9], object) ** 10**10",
    "'a'.encode('punycode')",
    "class A:\n    def __del__(self): pass",
    "class A: pass\nA().__array_interface__ = {}",
    "class A(list): pass",
    "ValueError.x = 1",
]

NOT_REPRODUCIBLE = [
    "print(print)",
    "import tensorflow as tf\nprint(tf.constant)",
    "print([lambda: 0])",
    "print(iter([]))",
    "class A: pass\nprint(A())",
    "print({'a', 'b'})",
    "print(id(1), hash('a'))",
    "import tempfile\nprint(tempfile.mkdtemp())",
    "import time\ntime.process_time()",
    "a = 1000\nb = 1000\nprint(a is b)",
    "def g():\n    try: yield 1\n    finally: print('closed')\nfor _ in g(): break",
]


@pytest.mark.slow
@pytest.mark.parametrize("body", TOO_MUCH, ids=lambda body: body[-40:])
def test_too_much_is_a_limit(body):
    assert run(OPENING + body).outcome == "limit"


@pytest.mark.parametrize("body", OUT_OF_REACH + NOT_REPRODUCIBLE)
def test_it_is_refused(body):
    result = run(OPENING + body)
    assert (result.outcome, result.stdout) == ("unsupported", "")


def test_no_handler_swallows_a_limit():
    handlers = "except BaseException: print(2)\nexcept: print(3)\nfinally: print(4)"
    result = run(f"print(1)\ntry: 'a' * 10**10\n{handlers}")
    assert (result.stdout, result.outcome, result.line) == ("1\n", "limit", 2)


def test_a_fault_of_ours_is_never_the_programs_error(monkeypatch):
    monkeypatch.setattr("pipeline_core.interpreter.expressions.unpack", lambda *_: [][0])
    result = run("try:\n    a, b = 1, 2\nexcept IndexError:\n    print('caught')")
    assert (result.stdout, result.outcome, result.line) == ("", "internal_error", 2)


def test_memory_that_was_let_go_is_free_again():
    assert run(OPENING + "for _ in range(40): a = np.ones(10**6)").outcome == "ok"


@pytest.mark.slow
def test_real_sizes_fit():
    result = run(
        "import numpy as np, tensorflow as tf\n"
        "images = np.zeros((60000, 28, 28), np.uint8).reshape(-1, 784)\n"
        "numbers = tf.data.Dataset.range(60000).shuffle(60000, seed=1).batch(256)\n"
        "pictures = tf.data.Dataset.from_tensor_slices((images, np.arange(60000))).batch(256)\n"
        "print(sum(len(batch) for batch in numbers), len(list(pictures)))"
    )
    assert result.stdout == "60000 235\n", result.message


def test_a_run_sees_and_leaves_nothing_outside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "real.txt").write_text("real")
    source = OPENING + (
        "print(os.listdir('.'), len(os.environ), np.array([1 / 3]))\n"
        "open('made.txt', 'w').close()\n"
        "os.environ['MADE'] = '1'\n"
        "np.set_printoptions(precision=2); np.random.seed(1); random.seed(1)"
    )
    before = random.getstate(), np.random.get_state()[1].tolist(), np.get_printoptions()
    assert run(source).stdout == run(source).stdout == "[] 0 [0.33333333]\n"
    assert before == (random.getstate(), np.random.get_state()[1].tolist(), np.get_printoptions())
    assert os.listdir() == ["real.txt"]
    assert "MADE" not in os.environ


@pytest.mark.parametrize(
    "value",
    ["random.random()", "np.random.rand()", "np.random.default_rng().random()", "[*set('abcdef')]"],
)
def test_what_python_leaves_to_chance_is_uncertain_and_replays(value):
    source = f"{OPENING}print({value})"
    first, second = run(source, schedule_seed=1), run(source, schedule_seed=2)
    assert first.racy
    assert first.stdout != second.stdout
    assert run(source, schedule=first.schedule).stdout == first.stdout

"""Chains of operations on PyTorch's tensors, with each result printed."""

from random import Random

from checks.pipelines.pieces import block, seed
from pipeline_core import run

_DTYPES = ("bool", "uint8", "int8", "int16", "int32", "int64", "float32", "float64")
_NUMBERS = ("2", "3", "-7", "0.1", "2.5", "1e5", "1e-5", "255", "True", "np.float64(0.3)")
_OPERATORS = ("+", "-", "*", "/", "//", "%", "**", "<", ">=", "==", "&")
_METHODS = (
    *("[0]", "[-1]", "[1:]", "[::2]", "[None]", "[..., 0]", "[:, :2]", "[[0, 0]]", "[x > 1]"),
    *("[9]", "[:0]", "[:, [0]]", "[torch.tensor(0)]", ".reshape(-1)", ".view(-1, 1)", ".t()"),
    *(".flatten()", ".flatten(1)", ".squeeze()", ".squeeze(0)", ".unsqueeze(-1)", ".clone()"),
    *(".sum()", ".sum(0)", ".sum(dim=-1, keepdim=True)", ".mean()", ".mean(0)", ".max()", ".min()"),
    *(".any()", ".all()", ".unique()", ".float()", ".long()", ".double()", ".bool()", ".int()"),
    *(".transpose(0, -1)", ".permute(1, 0)", ".contiguous()", ".to('cpu')", ".bincount()"),
    *(".split(2)[-1]", ".chunk(4)[-1]", ".flip([0])", ".flip((-1, 0))", ".argmax()", ".argmax(0)"),
    *(".nonzero()", ".nonzero(as_tuple=True)[-1]", ".unique(return_counts=True)[1]", ".argsort()"),
    ".argsort(dim=0, descending=True, stable=True)",
)
_WIDTHS = ("(0, 2)", "[1, 0]", "(0, 0, 2, 1)", "(0, 0)")
_SHOWN = (
    "x.shape",
    "x.tolist()",
    "len(x)",
    "x.item()",
    "f'{x}'",
    "x.numpy()",
    "[x, (x,)]",
    "x.dtype",
)


def _tensor(rng: Random) -> str:
    shape = rng.choice(
        [(), (3,), (3,), (2, 3), (2, 3), (2, 1, 3), (30,), (0, 3), (340, 3), (1001,)]
    )
    dtype = f"dtype=torch.{rng.choice(_DTYPES)}"
    return rng.choice(
        [
            f"torch.rand({shape})",
            f"torch.rand({shape}, dtype=torch.double) * {rng.choice(_NUMBERS)}",
            f"torch.randint(-5, {rng.choice([9, 1000, 2**40])}, {shape})",
            f"torch.randint(1, 9, {shape}).to({dtype})",
            f"torch.full({shape}, {rng.choice(_NUMBERS)})",
            f"torch.ones({shape}, {dtype})",
            f"torch.arange({rng.choice(['3', '1, 40', '0, 2, 0.25', '5, 0, -2', '3.0'])})",
            f"torch.tensor([{', '.join(rng.choices(_NUMBERS, k=3))}])",
            f"torch.tensor([0.0, float('nan'), -float('inf')]) * {rng.choice(_NUMBERS)}",
            f"torch.from_numpy(np.arange(3).astype(np.{rng.choice(_DTYPES)}))",
        ]
    )


def _statement(rng: Random) -> str:
    other, sign = rng.choice([_tensor(rng), rng.choice(_NUMBERS)]), rng.choice(_OPERATORS)
    return rng.choice(
        [
            *[f"x = x{rng.choice(_METHODS)}"] * 4,
            f"x = x {sign} ({other})",
            f"x = ({other}) {sign} x",
            f"x {rng.choice('+-*/')}= {other}",
            f"x{rng.choice(_METHODS[:9])} = {other}",
            f"x = torch.{rng.choice(['stack', 'cat'])}([x, x.to(torch.{rng.choice(_DTYPES)})])",
            f"x = {_tensor(rng)}",
            f"x = torch.nn.functional.pad(x, {rng.choice(_WIDTHS)}, value={rng.choice(_NUMBERS)})",
            f"torch.randn({rng.choice([1, 3, 16, 21])}, dtype=torch.{rng.choice(_DTYPES[-2:])})",
            f"print({rng.choice(_SHOWN)})",
        ]
    )


def chain(rng: Random) -> str:
    """A statement that is refused is left out, so that the rest is still compared."""
    source = (
        f"import numpy as np\nimport torch\ntorch.manual_seed({seed(rng)})\nx = torch.arange(3)\n"
    )
    handler = block("except Exception as error", "print(type(error).__name__)")
    for statement in f"x = {_tensor(rng)}", *(_statement(rng) for _ in range(12)):
        longer = f"{source}{block('try', statement, 'print(x)')}\n{handler}\n"
        source = source if run(longer).outcome == "unsupported" else longer
    return source + "print(torch.randint(1000, (2,)))\n"

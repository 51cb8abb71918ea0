"""Python kernels paired with their code, as `crosswarp corpus` makes them."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from crosswarp._native import run
from crosswarp._sources import source_of

Device = Literal["cuda", "cpu"]


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    dimensions: int
    with_shape: bool
    written: bool
    restored: bool


@dataclass(frozen=True)
class Pair:
    """A record of a corpus, with its metadata at the top level. docs/corpus.md has the fields."""

    python_source: str
    cpp_forward: str
    cpp_backward: str
    kernel_name: str
    category: str
    description: str
    device: Device
    verified: bool
    launch_dimensions: int
    parameters: tuple[Parameter, ...]


def read_pairs(folder: Path) -> Iterator[Pair]:
    for path in sorted(folder.glob("*.jsonl")):
        with path.open(encoding="utf-8") as lines:
            for line in lines:
                record = json.loads(line)
                record |= record["metadata"]
                record["parameters"] = tuple(Parameter(**each) for each in record["parameters"])
                yield Pair(**{name: record[name] for name in Pair.__dataclass_fields__})


def make_pairs(
    options: list[object], device: Device, verify: bool, files: dict[str, str]
) -> Iterator[Pair]:
    with tempfile.TemporaryDirectory() as folder:
        # The shard is given because this process may be one rank of many.
        options += ["-d", device, "--format", "jsonl", "--shard", "0/1", "-o", "pairs"]
        run("corpus", *options, *["--verify"] * verify, files=files, folder=folder)
        yield from read_pairs(Path(folder, "pairs"))


def generate(
    count: int,
    *,
    device: Device = "cuda",
    categories: Sequence[str] = (),
    seed: int = 0,
    verify: bool = False,
) -> Iterator[Pair]:
    """The pairs of `crosswarp corpus` with those arguments, in order."""
    chosen = [categories] if isinstance(categories, str) else categories
    options: list[object] = ["-n", count, "-s", seed, *(f"-c={name}" for name in chosen)]
    return make_pairs(options, device, verify, {})


def extract(
    kernel: object, *, device: Device = "cuda", name: str | None = None, verify: bool = False
) -> Pair:
    """Compiles a `@wp.kernel` object, or source text. `name` picks one kernel of several."""
    files = {"kernel.py": source_of(kernel)}
    pairs = list(make_pairs(["--from", "kernel.py"], device, verify, files))
    chosen = [pair for pair in pairs if name in (None, pair.kernel_name)]
    if len(chosen) != 1:
        names = ", ".join(pair.kernel_name for pair in pairs)
        raise LookupError(f"name= must pick one of the kernels: {names}")
    return chosen[0]

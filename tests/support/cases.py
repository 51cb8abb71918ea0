"""The self-checking programs of tests/execution, and their cases."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from support.layout import ROOT
from support.processes import Changes, Result, run_program

FOLDER = ROOT / "tests/execution"
CASE = re.compile(r"^(?:CASE|FORMS|SAME_AS_HOST)\((\w+)\)$", re.MULTILINE)
TIME_LIMIT = 120

# The source, a name for the variant, and its nvcc flags.
BUILDS: list[tuple[Path, str, Sequence[object]]] = [
    *((source, "", []) for source in sorted(FOLDER.glob("instructions/*.cu"))),
    *((source, "", []) for source in sorted(FOLDER.glob("programs/*.cu"))),
    *(
        (FOLDER / f"programs/{name}.cu", "debug", ["-G"])
        for name in ("barriers", "control", "memory", "warps")
    ),
    (FOLDER / "fast_maths.cu", "", ["--use_fast_math", "-lineinfo"]),
    (FOLDER / "children.cu", "", ["-rdc=true"]),
    (FOLDER / "libraries.cu", "", ["-O2"]),
    (FOLDER / "linking/main.cu", "linked", ["-rdc=true", FOLDER / "linking/library.cu"]),
]


def each_case() -> Iterator[Any]:
    for source, variant, flags in BUILDS:
        names = CASE.findall(source.read_text())
        assert names, f"{source} has no cases"
        for name in names:
            label = "-".join(filter(None, [source.stem, variant, name]))
            yield pytest.param(source, flags, name, id=label)


def run_case(
    program: Path, name: str, device: str, env: Changes | None = None, timeout: float = TIME_LIMIT
) -> Result:
    result = run_program(program, name, device=device, env=env, timeout=timeout)
    if result.returncode != 0:
        pytest.fail(f"{program} {name} gave {result.returncode}:\n{result.stderr}", pytrace=False)
    return result

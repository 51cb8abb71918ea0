"""crosswarp.h, from a C program."""

import json
from pathlib import Path

from support import LIBRARY_DIR, ROOT, run, run_program

FLAGS = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-I", ROOT / "include", "-L", LIBRARY_DIR]


def test_source_in_memory_is_translated_inspected_and_launched(device, tmp_path):
    source, program = Path(__file__).with_name("own_api.c"), tmp_path / "own_api"
    built = run("clang-19", *FLAGS, source, "-lcrosswarp", "-o", program)
    assert built.returncode == 0, built.stderr
    result = run_program(program, device)
    assert result.returncode == 0, result.stderr

    report, listing = result.stdout.split("\n--\n")
    (kernel,) = json.loads(report)["kernels"]
    assert (kernel["name"], kernel["parameter_size"]) == ("scale", 12)
    suffixes = {
        (target, Path(name).suffix) for target, name in map(str.split, listing.splitlines())
    }
    expected = {
        ("hip", ".hip"),
        ("rust", ".rs"),
        *((name, f".{name}") for name in ("hsaco", "wgsl", "wasm")),
    }
    assert expected <= suffixes

"""`crosswarp profile`, and what gdb and perf see of a kernel on the cpu device."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

from support import build_cuda, crosswarp, run

SOURCE = Path(__file__).with_name("patterns.cu")
LINES = {
    line.partition("// ")[2]: number
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
}
COPY = "copy_rows(float*, float const*, int)"


@pytest.fixture(scope="module")
def program():
    return build_cuda(SOURCE, "-lineinfo", "-g")


def profile(*arguments):
    result = crosswarp("profile", "--json", *arguments)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    return {each["name"]: each for each in report["kernels"] + report["transfers"]}


def test_launches_and_times(program, device):
    rows = profile("--device", device, program)
    assert sorted(row["launches"] for row in rows.values()) == [1, 1, 1, 1, 1, 3]
    assert (rows["copy"]["bytes"], rows["memset"]["bytes"]) == (1000, 1 << 16)
    row = rows[COPY]
    assert 0 < 3 * row["least_seconds"] <= row["seconds"] <= 3 * row["most_seconds"]
    assert row["compile_seconds"] > 0


def test_memory(program):
    rows = profile("--memory", program)

    def cost(kernel, comment, kind):
        (line,) = (
            each
            for each in rows[kernel]["lines"]
            if (each["line"], each["kind"]) == (LINES[comment], kind)
        )
        return line["requests"], line["cost"], line["least_cost"]

    assert cost(COPY, "strided", "global") == (6, 6 * 16, 6 * 4)
    assert cost(COPY, "in order", "global") == (6, 6 * 4, 6 * 4)
    assert cost("void transpose<32>(float*)", "a column", "shared") == (2, 2 * 32, 2)
    assert cost("void transpose<33>(float*)", "a column", "shared") == (2, 2, 2)
    assert cost("void transpose<32>(float*)", "one word", "shared") == (2, 2, 2)
    assert cost("choose(int*)", "splits one warp", "branch") == (2, 3, 2)
    text = crosswarp("profile", "--memory", program).stderr
    for verdict in ("25% coalesced", "32.0-way bank conflicts", "50.0% divergent"):
        assert verdict in text


def test_trace(program, tmp_path):
    profile("--trace", tmp_path / "trace.json", program)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    work = sorted(
        (each for each in events if each["ph"] == "X" and each["cat"] != "compile"),
        key=lambda each: each["ts"],
    )
    assert [each["cat"] for each in work] == ["memset", "copy"] + ["kernel"] * 6
    assert all(a["ts"] + a["dur"] <= b["ts"] + 0.01 for a, b in pairwise(work))
    assert work[2]["args"] == {"grid": [1, 1, 1], "block": [64, 1, 1]}
    assert work[2]["tid"] != work[5]["tid"]
    assert {each["tid"] for each in events} == {each["tid"] for each in events if each["ph"] == "M"}


def test_gdb_stops_at_a_line_of_a_kernel():
    place = f"patterns.cu:{LINES['in order']}"
    commands = ["set breakpoint pending on", f"break {place}", "run", "backtrace 1"]
    commands += ["ignore 1 1000", "continue", "info breakpoints"]
    program = build_cuda(SOURCE, "-lineinfo")
    result = run(
        *("gdb", "-batch", "-nx", *(f"-ex={command}" for command in commands), program),
        env={"CROSSWARP_DEVICE": "cpu"},
    )
    assert re.search(rf"^#0 .*copy_rows.* at \S*{place}$", result.stdout, re.MULTILINE), (
        result.stdout
    )
    assert f"already hit {3 * 64} times" in result.stdout


def test_the_code_has_its_kernels_name(tmp_path):
    """perf takes the name of an address from the symbols of the file that is mapped there."""
    env = {"CROSSWARP_CACHE": tmp_path}
    assert crosswarp("run", build_cuda(SOURCE), env=env).returncode == 0
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    symbols = run("nm", "--demangle", "--defined-only", *files).stdout
    assert COPY in re.findall(r"^\w+ [tT] (.*)", symbols, re.MULTILINE)

"""Builds the self-checking CUDA programs in this folder, and runs each case on each device.

Expected values come from the PTX ISA and from the host, never from Crosswarp. The programs are
written to pass on a GPU too (deadlock.cu aside), but have not been run on one. To add a case, add
it to a program: every file in instructions/ and programs/ is picked up.
"""

import re
from pathlib import Path

import pytest

from support import build_cuda, run_program

FOLDER = Path(__file__).parent
CASE = re.compile(r"^(?:CASE|FORMS|SAME_AS_HOST)\((\w+)\)$", re.MULTILINE)
TIME_LIMIT = 120

# The source, a name for the variant, and its nvcc flags.
BUILDS = [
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


def each_case():
    for source, variant, flags in BUILDS:
        names = CASE.findall(source.read_text())
        assert names, f"{source} has no cases"
        for name in names:
            label = "-".join(filter(None, [source.stem, variant, name]))
            yield pytest.param(source, flags, name, id=label)


def run_case(program, name, device, env=None):
    result = run_program(program, name, device=device, env=env, timeout=TIME_LIMIT)
    if result.returncode != 0:
        pytest.fail(f"{program} {name} gave {result.returncode}:\n{result.stderr}", pytrace=False)
    return result


@pytest.mark.parametrize(("source", "flags", "name"), list(each_case()))
def test_case(device, source, flags, name):
    assert run_case(build_cuda(source, *flags), name, device).stdout == ""


@pytest.mark.parametrize(("source", "flags", "name"), list(each_case()))
def test_case_with_quick_code(source, flags, name, tmp_path):
    """With the default settings, and no optimised code in the cache."""
    env = {"CROSSWARP_TUNING": None, "CROSSWARP_CACHE": tmp_path}
    assert run_case(build_cuda(source, *flags), name, "cpu", env).stdout == ""


def test_printf_text(device):
    result = run_case(build_cuda(FOLDER / "printing.cu"), "formats", device)
    assert result.stdout == (FOLDER / "printing.txt").read_text()


def test_assertion_message(device):
    source = FOLDER / "programs/faults.cu"
    condition = "thread_in_grid() != culprit"
    line = source.read_text().splitlines().index(f"    assert({condition});") + 1
    result = run_case(build_cuda(source), "failed_assertion", device)
    assert [text for text in result.stderr.splitlines() if "Assertion" in text] == [
        f"{source}:{line}: void check_thread(int): block: [2,0,0], thread: [3,5,0] "
        f"Assertion `{condition}` failed."
    ]


def gencode(version, code="compute"):
    return f"-gencode=arch=compute_{version},code={code}_{version}"


@pytest.mark.parametrize(
    ("architecture", "flags"),
    [
        pytest.param(800, ["-no-compress"], id="plain"),
        pytest.param(800, ["--compress-mode=speed"], id="lz4"),
        pytest.param(750, ["-arch=sm_75"], id="machine-code-and-older-ptx"),
        pytest.param(
            800, [gencode(75), gencode(90), gencode(80), gencode(86, "sm")], id="several-images"
        ),
    ],
)
def test_fat_binary(device, architecture, flags):
    program = build_cuda(FOLDER / "images.cu", f"-DEXPECTED_ARCHITECTURE={architecture}", *flags)
    run_case(program, "right_image_runs", device)

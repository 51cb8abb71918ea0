"""Help, misuse and `crosswarp doctor`."""

import re

import pytest
from cli_inputs import assert_fails

from support import DEVICES, ROOT, run

COMMANDS = ["run", "check", "profile", "cc", "inspect", "translate", "corpus", "doctor"]


def test_version_is_the_projects(crosswarp):
    version = re.search(r"crosswarp VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert crosswarp("--version").stdout == f"crosswarp {version}\n"


def test_help_lists_every_command(crosswarp):
    assert re.findall(r"^  (\w+) ", crosswarp("--help").stdout, re.MULTILINE) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_each_commands_usage(crosswarp, command):
    result = crosswarp(command, "--help")
    assert (result.returncode, result.stdout) == (0, crosswarp("help", command).stdout)
    usages = re.findall(r"^(?:usage:| {6}) (crosswarp .*)", result.stdout, re.MULTILINE)
    manual = (ROOT / "docs/command-line.md").read_text().splitlines()
    assert usages and set(usages) <= set(manual)


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("", "usage:"),
        ("rnu", "unknown command 'rnu'"),
        ("--fast", "unknown option '--fast'"),
        ("a.cu", "crosswarp run a.cu"),
        ("run", "no file"),
        ("run --fast a.cu", "unknown option '--fast'"),
        ("run --use_fast_math a.cu", "form with one dash"),
        ("run --compiler gcc a.cu", "choose nvcc or clang"),
        ("translate --to rust a.cu -o out/", "add --crate"),
        ("run --device", "--device needs a value"),
        ("run --device gpu a.cu", "the devices are"),
        ("run -O3 program", "only a .cu file"),
        ("run -o out a.cu", "no option -o"),
        ("run -arch=fast a.cu", "try sm_80"),
        ("cc", "no file"),
        ("cc a.cu -o", "-o needs a value"),
        ("inspect a.ptx b.ptx", "unexpected argument 'b.ptx'"),
        ("inspect --device vm a.ptx", "no option --device"),
        ("translate a.ptx", "ptx, ir"),
        ("translate --to cobol a.ptx", "ptx, ir"),
        ("translate --to ir --arch gfx90a a.ptx", "try sm_80"),
        ("doctor now", "unexpected argument 'now'"),
    ],
)
def test_misuse_exits_with_2_and_a_hint(crosswarp, line, hint):
    assert_fails(crosswarp(*line.split()), 2, hint, "--help")


@pytest.mark.parametrize("command", ["run", "cc", "inspect", "translate --to ir"])
@pytest.mark.parametrize("name", ["absent.cu", "absent.cpp"])
def test_a_missing_file_is_named(crosswarp, tmp_path, command, name):
    assert_fails(crosswarp(*command.split(), name, cwd=tmp_path), 1, name, "No such file")


def test_output_that_cannot_be_written_is_a_failure(build_dir):
    result = run("sh", "-c", '"$0" --help >/dev/full', build_dir / "bin/crosswarp")
    assert_fails(result, 1, "No space left")


def problems(result):
    return re.findall(r"^problem +(\S+)", result.stdout, re.MULTILINE)


def test_doctor_runs_a_kernel_on_each_device(crosswarp):
    result = crosswarp("doctor")
    assert (result.returncode, problems(result)) == (0, []), result.stdout
    working = re.findall(r"^ok +device (\w+)", result.stdout, re.MULTILINE)
    assert set(working) == {*DEVICES, "webgpu"}


def test_doctor_finds_an_old_nvcc_and_an_unusable_cache(crosswarp, tmp_path):
    nvcc = tmp_path / "bin/nvcc"
    nvcc.parent.mkdir()
    nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n")
    nvcc.chmod(0o755)
    result = crosswarp("doctor", env={"CUDA_HOME": tmp_path, "CROSSWARP_CACHE": nvcc})
    assert (result.returncode, problems(result)) == (1, ["nvcc", "cache"])
    assert "release 11.8" in result.stdout and "CROSSWARP_CACHE" in result.stdout

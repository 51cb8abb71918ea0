"""Whole programs, translated to HIP and run on the stand-in. They must print what the vm does."""

import pytest

import support
from gpu.tools import BOTH_WAVES, FOLDER, build_program, clang_hip, stand_in, succeed, translate
from support.cases import CASE

PROGRAMS = FOLDER / "programs"


def on_the_vm(*sources):
    result = support.run_program(support.build_cuda(*sources), device="vm")
    assert result.returncode == 0 and result.stdout, result.stderr
    return result.stdout


def test_a_tree_with_warps_in_blocks_of_32_64_and_96(tmp_path):
    project = PROGRAMS / "project"
    translate("hip", project, "-o", tmp_path)
    succeed(
        "g++",
        "-std=c++17",
        f"-isystem{support.DEPS_DIR}/hip/include",
        "-c",
        "main.cpp",
        cwd=tmp_path,
    )
    program = build_program(
        tmp_path / "program", tmp_path / "kernels/warps.hip", tmp_path / "main.o"
    )
    expected = on_the_vm(project / "kernels/warps.cu", project / "main.cpp")
    for gpu in BOTH_WAVES:
        assert succeed(program, env=stand_in(gpu)) == expected, gpu


@pytest.mark.parametrize(
    "gpu",
    [
        "gfx942",
        pytest.param("gfx900", marks=pytest.mark.amd_full),
        pytest.param("gfx1100", marks=pytest.mark.amd_full),
    ],
)
def test_intrinsics_have_cudas_meaning(tmp_path, gpu):
    source = PROGRAMS / "intrinsics.cu"
    translate("hip", source, "-o", tmp_path)
    program = build_program(tmp_path / "program", tmp_path / "intrinsics.hip", architectures=[gpu])
    lines = zip(
        on_the_vm(source).splitlines(),
        succeed(program, env=stand_in(gpu)).splitlines(),
        strict=True,
    )
    assert [
        f"{ours}\n{theirs}"
        for theirs, ours in lines
        if ours.split(":")[-1] != theirs.split(":")[-1]
    ] == []


def test_calls_to_the_libraries_compile(tmp_path):
    translate("hip", PROGRAMS / "libraries.cu", "-o", tmp_path)
    clang_hip(
        "-fsyntax-only",
        "--cuda-host-only",
        "-Werror",
        "-Wno-deprecated-declarations",
        tmp_path / "libraries.hip",
    )


@pytest.mark.amd_full
def test_the_algorithms_pass_their_own_checks(tmp_path):
    folder = support.ROOT / "tests/execution"
    support.crosswarp(
        "translate", "--to", "hip", folder, "-o", tmp_path
    )  # other files have inline PTX
    program = build_program(tmp_path / "program", tmp_path / "programs/algorithms.hip")
    for gpu in BOTH_WAVES:
        for name in CASE.findall((folder / "programs/algorithms.cu").read_text()):
            succeed(program, name, env=stand_in(gpu))

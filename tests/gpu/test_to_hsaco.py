"""`translate --to hsaco` as a build tool."""

import shutil

import pytest

import support
from gpu.tools import (
    ARCHITECTURES,
    architecture_flags,
    kernels_of_object,
    kernels_of_ptx,
    succeed,
    translate,
)

# It has inline PTX, every size of parameter, printf, malloc and a barrier for part of a block.
MIXED = """
#include <cstdio>
struct alignas(16) Wide { char tag; double values[3]; };
extern "C" __global__ void empty() {}
extern "C" __global__ void __launch_bounds__(128) mixed(char a, short b, Wide c, float d, int **out)
{
    int lane;
    asm("mov.u32 %0, %%laneid; bar.sync 1, 64;" : "=r"(lane));
    *out = new int(__dp4a(lane, int(a + b), int(clock())));
    printf("%f\\n", c.values[lane % 3] / d);
}
"""
DIVIDE = 'extern "C" __global__ void divide(float *p) { p[0] /= p[DIVISOR]; }\n'


def table(result):
    return [line.split(maxsplit=2) for line in result.stdout.splitlines()[1:]]


def test_every_architecture_has_nvccs_kernels(tmp_path):
    ptx = support.run_nvcc(MIXED, "-ptx", "-arch=sm_80", suffix=".ptx")
    result = translate("hsaco", *architecture_flags(ARCHITECTURES), ptx, "-o", tmp_path)
    assert table(result) == [["source.ptx", "2", "built"]]
    for name in ARCHITECTURES:
        assert kernels_of_object(tmp_path / f"source.{name}.hsaco", name) == kernels_of_ptx(ptx)


def test_a_folder_is_built_once_and_a_failure_stops_only_its_file(tmp_path):
    sources, out = tmp_path / "my sources", tmp_path / "out"
    (sources / "sub").mkdir(parents=True)
    (sources / "one header.h").write_text("#define DIVISOR 1\n")
    (sources / "a.cu").write_text('#include "one header.h"\n' + DIVIDE)
    (sources / "sub/b.hip").write_text(
        '#include "../one header.h"\n#define __global__ __attribute__((global))\n' + DIVIDE
    )
    shutil.copy(
        support.run_nvcc(DIVIDE, "-DDIVISOR=1", "-fatbin", suffix=".fatbin"), sources / "c.fatbin"
    )

    def statuses():
        return [
            status
            for _, _, status in table(
                support.crosswarp("translate", "--to=hsaco", sources, "-o", out)
            )
        ]

    assert statuses() == ["built"] * 3
    objects = {path: path.stat().st_mtime_ns for path in out.rglob("*.hsaco")}
    assert [kernels_of_object(path, "gfx90a") for path in objects] == [{"divide": [(0, 8)]}] * 3
    assert statuses() == ["up to date"] * 3
    assert objects == {path: path.stat().st_mtime_ns for path in objects}

    (sources / "one header.h").write_text("#define DIVISOR 2\n")
    (sources / "d.ptx").write_text(
        ".version 8.0\n.target sm_80\n.address_size 64\n.entry f() { frobnicate; }\n"
    )
    assert statuses() == ["built", "up to date", "failed for gfx90a", "built"]
    result = support.crosswarp("translate", "--to=hsaco", sources, "-o", out)
    assert result.returncode == 1
    assert "d.ptx:4:14: error:" in result.stderr
    assert not (out / "d.gfx90a.hsaco").exists()


def test_modules_that_share_names_lose_nothing(tmp_path):
    kernel = "static __global__ void own(int *p) { *p = 1; }\nvoid NAME() { own<<<1, 1>>>(0); }\n"
    objects = [support.run_nvcc(kernel, f"-DNAME={name}", "-c", suffix=".o") for name in "ab"]
    program = support.build_cuda("int main() {}", *objects)
    translate("hsaco", program, "-o", tmp_path / "a.hsaco")
    assert sorted(kernels_of_object(tmp_path / "a.hsaco", "gfx90a")) == ["_Z3ownPi", "_Z3ownPi.2"]


def test_fast_math_is_off_by_default(tmp_path):
    ptx = support.run_nvcc(DIVIDE, "-DDIVISOR=1", "-ptx", suffix=".ptx")
    for flags in ([], ["--fast-math"]):
        translate("hsaco", *flags, ptx, "-o", tmp_path / "a.hsaco")
        assert ("v_div_fixup" in succeed("llvm-objdump-19", "-d", tmp_path / "a.hsaco")) == (
            not flags
        )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--arch sm_80 a.ptx -o out", 2, "must be one of gfx900"),
        ("--arch gfx900 --arch gfx906 a.ptx -o out.hsaco", 2, "-o must name a folder"),
        ("--embed go a.ptx -o out", 2, "must be c or rust"),
        ("a.ptx", 2, "-o must say"),
        (". -o out", 2, "would have the same output"),
        ("absent.cu -o out", 1, "cannot read 'absent.cu'"),
        ("a.ptx -o out", 1, "needs 70000 bytes of shared memory"),
    ],
)
def test_refusals(tmp_path, arguments, status, message):
    (tmp_path / "a.cu").touch()
    (tmp_path / "a.ptx").write_text(
        ".version 8.0\n.target sm_80\n.address_size 64\n"
        ".entry f() { .shared .b8 s[70000]; st.shared.b8 [s], 1; }\n"
    )
    result = support.crosswarp("translate", "--to", "hsaco", *arguments.split(), cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.cu", "a.ptx"]

"""`crosswarp cc`."""

import re

import pytest
from cli_inputs import PRINT_VALUE, PROBE, PROBE_OUTPUT, assert_fails, assert_prints

from support import run


def run_as_it_is(program):
    return run(program, env={"LD_LIBRARY_PATH": None, "CROSSWARP_DEVICE": None})


def test_flags_for_a_real_gpu_are_overridden(crosswarp, tmp_path):
    flags = ["-gencode", "arch=compute_80,code=sm_80", "-cudart", "static", "-lcudart_static"]
    program = tmp_path / "costs $5"
    assert_prints(crosswarp("cc", *flags, PROBE, "-o", program), "")
    assert_prints(run_as_it_is(program), PROBE_OUTPUT)


@pytest.mark.parametrize(
    ("flags", "chosen"),
    [
        ("", "80"),
        ("-arch=native", "80"),
        ("-arch all-major", "80"),
        ("-arch=sm_60", "80"),
        ("--gpu-architecture sm_90a", "90 90a"),
        ("-arch=compute_75 -code=sm_80 -dlto", "75"),
        ("-gencode=code=sm_86,arch=compute_75 -gencode arch=compute_90,code=sm_90", "75"),
        ("-gencode arch=compute_90,code=sm_90 -gencode arch=compute_86,code=sm_86", "86"),
        ("-gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80", "80"),
    ],
)
def test_the_fat_binary_gets_the_nearest_ptx(crosswarp, flags, chosen):
    plan = crosswarp("cc", "-dryrun", "-c", *flags.split(), PROBE).stderr
    assert re.findall(r"kind=ptx,sm=(\w+)", plan) == chosen.split()


def test_objects_link_with_relocatable_device_code(crosswarp, tmp_path):
    (tmp_path / "square.cu").write_text("__device__ int square(int x) { return x * x; }\n")
    (tmp_path / "main.cu").write_text("__device__ int square(int);\n" + PRINT_VALUE)
    (tmp_path / "host.cpp").write_text('#include <cstdio>\nint greeted = puts("host");\n')
    assert_prints(crosswarp("cc", "-rdc=true", "-c", "square.cu", cwd=tmp_path), "")
    assert_prints(crosswarp("cc", "-dc", "-DVALUE=square(12)", "main.cu", cwd=tmp_path), "")
    link = ["main.o", "host.cpp", "square.o"]
    assert_prints(crosswarp("cc", *link, cwd=tmp_path), "")
    assert_prints(run_as_it_is(tmp_path / "a.out"), "host\n144\n")


def test_a_failed_link_leaves_no_program(crosswarp, tmp_path):
    source = tmp_path / "main.c"
    source.write_text("int absent(void);\nint main(void) { return absent(); }\n")
    assert_fails(crosswarp("cc", source, "-o", tmp_path / "program"), 1, "absent")
    assert list(tmp_path.iterdir()) == [source]


def test_nvcc_is_found_with_no_settings(crosswarp):
    result = crosswarp("cc", "--version", env={"CUDA_HOME": None})
    assert result.returncode == 0 and "release 13." in result.stdout

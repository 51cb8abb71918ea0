"""`crosswarp run` on build tools. The projects are ordinary ones, which know nothing of it."""

import shutil

from cli_inputs import PROBE, PROBE_OUTPUT

DRIVER_PROGRAM = """
#include <cuda.h>
int main(void) { int count = 0; return cuInit(0) || cuDeviceGetCount(&count) || count != 1; }
"""
# It asks for machine code alone, and leaves the runtime static.
CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(sample C CUDA)
find_package(CUDAToolkit REQUIRED)
enable_testing()
add_executable(probe probe.cu)
set_target_properties(probe PROPERTIES CUDA_ARCHITECTURES 86-real CUDA_SEPARABLE_COMPILATION ON)
add_test(NAME probe COMMAND probe)
set_tests_properties(probe PROPERTIES PASS_REGULAR_EXPRESSION "{output}")
add_executable(driver driver.c)
target_link_libraries(driver CUDA::cuda_driver)
add_test(NAME driver COMMAND driver)
"""
MAKEFILE = """
test: probe
\t@./probe
probe: probe.cu
\t@nvcc -gencode arch=compute_75,code=sm_75 $< -o $@ -lcuda
"""
# So that it is Crosswarp that finds nvcc.
PLAIN_PATH = {"PATH": "/usr/bin:/bin"}


def test_a_cmake_project_passes_ctest(crosswarp, tmp_path):
    shutil.copy(PROBE, tmp_path)
    (tmp_path / "driver.c").write_text(DRIVER_PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_PROJECT.format(output=PROBE_OUTPUT.strip()))
    for command in (
        ["cmake", "-B", "build"],
        ["cmake", "--build", "build"],
        ["ctest", "--test-dir", "build"],
    ):
        result = crosswarp("run", *command, cwd=tmp_path, env=PLAIN_PATH)
        assert result.returncode == 0, result
    assert "0 tests failed out of 2" in result.stdout


def test_a_makefile_builds_and_runs(crosswarp, tmp_path):
    shutil.copy(PROBE, tmp_path)
    (tmp_path / "Makefile").write_text(MAKEFILE)
    result = crosswarp("run", "make", cwd=tmp_path, env=PLAIN_PATH)
    assert (result.returncode, result.stdout) == (0, PROBE_OUTPUT), result

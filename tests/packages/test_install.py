"""`cmake --install`, after the prefix has moved."""

import os
import shlex

import pytest

from support import BUILD_DIR, ROOT, run, succeed

COUNT = """#include <crosswarp.h>
#include <cuda_runtime.h>
int main(void) { int count = 0; return cudaGetDeviceCount(&count) || count != 1; }
"""
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(user C)
find_package(Crosswarp 0.1 REQUIRED)
add_executable(count count.c)
target_link_libraries(count Crosswarp::ptxrt Crosswarp::crosswarp)
"""
ALONE = {"LD_LIBRARY_PATH": None}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    succeed("cmake", "--install", BUILD_DIR, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_a_program_uses_the_moved_prefix(prefix, tmp_path):
    source = prefix / "share/doc/crosswarp/examples/vector_add.cu"
    command = [prefix / "bin/crosswarp", "cc", "--compiler", "clang", source, "-MD", "-o", "add"]
    succeed(*command, cwd=tmp_path, env=ALONE)
    assert "100000 of 100000" in succeed(tmp_path / "add", env=ALONE)
    used = succeed("ldd", tmp_path / "add", env=ALONE) + (tmp_path / "add.d").read_text()
    assert str(prefix) in used and str(ROOT) not in used


def test_nothing_hides_nvidias_files(prefix):
    names = [name for folder in ("bin", "lib", "include") for name in os.listdir(prefix / folder)]
    assert not [name for name in names if name.startswith(("cu", "libcu", "nv"))]


def test_cmake_package(prefix, tmp_path):
    (tmp_path / "count.c").write_text(COUNT)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    succeed("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    succeed("cmake", "--build", "build", cwd=tmp_path)
    succeed(tmp_path / "build/count", env=ALONE)


def test_pkg_config(prefix, tmp_path):
    (tmp_path / "count.c").write_text(COUNT)
    env = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    flags = shlex.split(succeed("pkgconf", "--cflags", "--libs", "crosswarp", env=env))
    succeed("gcc", "count.c", *flags, cwd=tmp_path)
    succeed(tmp_path / "a.out", env=ALONE)


def test_man_page(prefix):
    result = run(
        "groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/crosswarp.1"
    )
    assert result.stderr == ""
    for line in succeed(prefix / "bin/crosswarp", "doctor", "--help").splitlines():
        assert line in result.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("c", "cc check corpus"), ("run --d", "--device"), ("translate --to w", "wasm web wgsl")],
)
def test_completion(prefix, typed, offered):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))\n'
    script += '_crosswarp "$1"; echo "${COMPREPLY[*]}"'
    completion = prefix / "share/bash-completion/completions/crosswarp"
    output = succeed(
        "bash", "-c", script, "-", completion, prefix / "bin/crosswarp", *typed.split()
    )
    assert sorted(output.split()) == offered.split()

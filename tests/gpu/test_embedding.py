"""Code objects in C and Rust source, and the kernel cache that loads them."""

import pytest

import support
from gpu.tools import (
    BOTH_WAVES,
    EMBED_IR,
    FOLDER,
    HIP,
    STAND_INS,
    architecture_flags,
    stand_in,
    succeed,
    translate,
)

MODULE = 'sub/"é?\\'
# It has a structure for a parameter, and a variable whose first value is another's address.
SOURCE = """
struct Request { char tag; double amount; };
__device__ int totals[2] = {5, 100};
__device__ int *total = &totals[1];
extern "C" __global__ void count(Request request, int *out)
{
    *out = *total += request.tag * int(request.amount);
}
"""
RUST_PROGRAM = """
mod kernels { include!("kernels.rs"); }
fn main() {
    use std::io::Write;
    let name = std::env::args().nth(1).unwrap();
    assert!(kernels::find(&name, "gfx900").is_none());
    let object = kernels::find(&name, "gfx90a:xnack-").unwrap();
    assert_eq!(object.data.as_ptr() as usize % 8, 0);
    std::io::stdout().write_all(object.data).unwrap();
}
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    (folder / "sub").mkdir()
    (folder / f"{MODULE}.ptx").write_text(
        support.run_nvcc(SOURCE, "-ptx", suffix=".ptx").read_text()
    )
    return folder


@pytest.fixture(scope="module")
def program(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    embedded = folder / "my-kernels.c"
    translate(
        "hsaco", "--embed=c", *architecture_flags(BOTH_WAVES), sources, "-o", embedded, env=EMBED_IR
    )
    assert list(folder.iterdir()) == [embedded]
    headers = [f"-I{support.ROOT}/include", f"-isystem{HIP}/include", "-D__HIP_PLATFORM_AMD__"]
    libraries = [f"-L{support.LIBRARY_DIR}", "-lcrosswarp", f"-L{STAND_INS}", "-lamdhip64"]
    files = [FOLDER / "programs/use_cache.c", embedded, "-o", folder / "program"]
    succeed("gcc", "-std=c17", "-Wall", "-Wextra", "-Werror", *headers, *files, *libraries)
    return folder / "program"


def test_each_gpu_gets_its_own_object_once(program, tmp_path):
    log = tmp_path / "log"
    output = succeed(program, env={**stand_in("gfx1100,gfx90a,gfx906"), "STAND_IN_LOG": log})
    lacking = f"4 module '{MODULE}' has no code for this GPU; translate it with --arch gfx906"
    assert output.splitlines() == [
        "4 there is no module named 'absent'",
        f"4 AMD's HIP runtime could not find 'absent' in module '{MODULE}': hipErrorNotFound (500)",
        *["112", "124"] * 2,
        *[lacking] * 2,
    ]
    assert log.read_text().split() == ["gfx1100", "gfx90a"]


def test_the_cache_says_when_there_is_no_gpu(program):
    assert succeed(program, env=stand_in("")).startswith("3 AMD's HIP runtime could not find a GPU")


def test_rust_source_holds_the_same_bytes(sources, tmp_path):
    translate("hsaco", "--embed", "rust", sources, "-o", tmp_path)
    (tmp_path / "main.rs").write_text(RUST_PROGRAM)
    succeed("rustc", "-Dwarnings", "main.rs", cwd=tmp_path)
    found = succeed(tmp_path / "main", MODULE, text=False)
    assert found == (tmp_path / f"{MODULE}.gfx90a.hsaco").read_bytes()

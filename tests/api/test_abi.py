"""Holds our header and our libraries' symbols against NVIDIA's."""

import re

import pytest

from support import LIBRARY_DIR, ROOT, run

HEADER = ROOT / "include/cuda_runtime.h"
# Older toolkits had these, and clang still calls them.
OLD_LAUNCH_CALLS = {"cudaConfigureCall", "cudaSetupArgument", "cudaLaunch", "cudaLaunch_ptsz"}


def output_of(*command):
    result = run(*command)
    assert result.returncode == 0, result.stderr
    return result.stdout


def defined_symbols(*arguments):
    lines = output_of("nm", "--defined-only", *arguments).splitlines()
    return {words[2] for words in map(str.split, lines) if len(words) == 3}


@pytest.fixture(scope="module")
def nvidia_symbols(cuda_home):
    return defined_symbols("-D", next(cuda_home.glob("lib*/libcudart.so.13")))


@pytest.fixture(scope="module")
def nvidia_functions(nvidia_symbols):
    return {symbol.split("@")[0] for symbol in nvidia_symbols} - {"libcudart.so.13"}


@pytest.fixture(scope="module")
def declarations():
    """Our header as C sees it, without what it includes."""
    text = output_of("cc", "-E", "-P", "-x", "c", HEADER)
    return " ".join(text[text.index("typedef struct uint3") :].split())


def layout_expressions(declarations):
    yield from re.findall(r"(\w+) = -?\d", declarations)
    yield from ("CUDART_VERSION", "cudaStreamLegacy", "cudaStreamPerThread")
    # Of a nested structure, this keeps the member's name.
    flat = re.sub(r"struct \{[^{}]*\}", "struct", declarations)
    for name, body in re.findall(r"((?:struct|union) \w+) \{(.*?)\}", flat):
        yield from (f"sizeof({name})", f"_Alignof({name})")
        for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            yield f"offsetof({name}, {member})"
            if member != "launchCompletionEvent":
                yield f"sizeof((({name} *)0)->{member})"


def test_constants_and_layouts_are_nvidias(declarations, cuda_home, tmp_path):
    expressions = list(layout_expressions(declarations))
    assert "offsetof(struct cudaDeviceProp, multiProcessorCount)" in expressions
    assert "cudaErrorIllegalAddress" in expressions
    lines = [f'printf("{each} %lld\\n", (long long){each});' for each in expressions]
    probe = tmp_path / "probe.c"
    includes = "#include <stdio.h>\n#include <cuda_runtime.h>\n"
    probe.write_text(includes + "int main(void) {\n" + "\n".join(lines) + "\n}\n")

    def values(folder):
        output_of("cc", "-I", folder, probe, "-o", tmp_path / "probe")
        return output_of(tmp_path / "probe").splitlines()

    assert values(HEADER.parent) == values(cuda_home / "include")


def test_prototypes_are_nvidias(declarations, cuda_home, tmp_path):
    """C refuses a second declaration that differs from the first."""
    prototypes = re.search(r"push\(default\)(.*)#pragma", declarations)[1]
    assert "cudaMemcpy2DAsync(" in prototypes
    source = tmp_path / "both.c"
    source.write_text(f"#include <cuda_runtime.h>\n{prototypes}\n")
    output_of("cc", "-fsyntax-only", "-I", cuda_home / "include", source)


@pytest.mark.parametrize(("flag", "name"), [("-D", "libptxrt.so"), ("-g", "libptxrt.a")])
def test_libptxrt_exports_the_api_and_no_more(nvidia_functions, flag, name):
    assert defined_symbols(flag, LIBRARY_DIR / name) == nvidia_functions | OLD_LAUNCH_CALLS


def test_libcudart_has_nvidias_name_and_versions(nvidia_symbols):
    library = LIBRARY_DIR / "crosswarp/libcudart.so"
    extra = {f"{name}@@libcudart.so.13" for name in OLD_LAUNCH_CALLS}
    assert defined_symbols("-D", library) == nvidia_symbols | extra
    assert "soname: [libcudart.so.13]" in output_of("readelf", "-d", library)


def test_the_core_needs_only_the_c_library():
    dynamic = output_of("readelf", "-d", LIBRARY_DIR / "libcrosswarp-core.so")
    assert set(re.findall(r"Shared library: \[(lib\w+)", dynamic)) == {"libc", "libm"}


def test_the_core_exports_only_its_own_interface():
    declared = set(re.findall(r"(cw_\w+)\(", (ROOT / "src/runtime/runtime.h").read_text()))
    exported = defined_symbols("-D", LIBRARY_DIR / "libcrosswarp-core.so")
    assert exported == declared - {"cw_pointer_to"}

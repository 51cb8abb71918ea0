"""Holds our header and our libraries' symbols against NVIDIA's."""

import re

import pytest

from support import LIBRARY_DIR, ROOT, succeed

HEADER = ROOT / "include/cuda_runtime.h"
STANDALONE = ROOT / "include/standalone"
# Older toolkits had these, and clang still calls them.
OLD_LAUNCH_CALLS = {"cudaConfigureCall", "cudaSetupArgument", "cudaLaunch", "cudaLaunch_ptsz"}


def defined_symbols(*arguments):
    lines = succeed("nm", "--defined-only", *arguments).splitlines()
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
    text = succeed("cc", "-E", "-P", "-x", "c", HEADER)
    return " ".join(text[text.index("typedef struct uint3") :].split())


def members_of(body):
    """Yields a path to each member, through nested structures and unions."""
    while nested := re.search(r"(?:struct|union) \{([^{}]*)\} ?(\w*);", body):
        paths = [f"{nested[2]}.{path}".lstrip(".") for path in members_of(nested[1])]
        body = body.replace(nested[0], "".join(f"int {path};" for path in paths))
    yield from re.findall(r"([\w.]+)(?:\[\d+\])?[,;]", body)


def layout_expressions(declarations):
    yield from re.findall(r"(\w+) = [-(]?\d", declarations)
    braces = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
    for tag, body, alias in re.findall(rf"((?:struct|union) \w*) ?{braces} ?(\w*);", declarations):
        name = alias or tag
        yield from (f"sizeof({name})", f"_Alignof({name})")
        for member in members_of(body):
            yield f"offsetof({name}, {member})"
            if "reserved" not in member:
                yield f"sizeof((({name} *)0)->{member})"


def values_of(expressions, header, folders, tmp_path):
    lines = [f'printf("{each} %lld\\n", (long long){each});' for each in expressions]
    probe = tmp_path / "probe.c"
    includes = f"#include <stddef.h>\n#include <stdio.h>\n#include <{header}>\n"
    probe.write_text(includes + "int main(void) {\n" + "\n".join(lines) + "\n}\n")
    succeed("cc", *(f"-I{folder}" for folder in folders), probe, "-o", tmp_path / "probe")
    return succeed(tmp_path / "probe").splitlines()


def test_constants_and_layouts_are_nvidias(declarations, cuda_home, tmp_path):
    expressions = list(layout_expressions(declarations))
    assert "offsetof(struct cudaDeviceProp, multiProcessorCount)" in expressions
    assert "cudaErrorIllegalAddress" in expressions
    assert "offsetof(struct cudaResourceDesc, res.pitch2D.width)" in expressions
    expressions += ["CUDART_VERSION", "cudaStreamLegacy", "cudaStreamPerThread"]
    ours = values_of(expressions, "cuda_runtime.h", [HEADER.parent], tmp_path)
    assert ours == values_of(expressions, "cuda_runtime.h", [cuda_home / "include"], tmp_path)


@pytest.fixture(scope="module")
def driver_declarations():
    text = succeed("cc", "-E", "-P", "-x", "c", STANDALONE / "cuda.h")
    return " ".join(text[text.index("typedef int CUdevice") :].split())


def test_the_drivers_constants_and_layouts_are_nvidias(driver_declarations, cuda_home, tmp_path):
    expressions = list(layout_expressions(driver_declarations))
    assert {"offsetof(CUDA_MEMCPY3D, dstPitch)", "CUDA_ERROR_NOT_READY"} <= set(expressions)
    expressions += ["CUDA_VERSION", "CU_STREAM_PER_THREAD", "CU_LAUNCH_PARAM_BUFFER_SIZE"]
    ours = values_of(expressions, "cuda.h", [STANDALONE], tmp_path)
    assert ours == values_of(expressions, "cuda.h", [cuda_home / "include"], tmp_path)


def test_the_drivers_prototypes_are_nvidias(driver_declarations, cuda_home, tmp_path):
    """Each must be declared alike, and its plain name must mean the same form."""
    prototypes = re.findall(r"CUresult (cu\w+)(\([^;]*;)", driver_declarations)
    assert len(prototypes) > 200
    lines = ["#include <cuda.h>", "#define TEXT(x) #x", "#define MEANING(x) TEXT(x)"]
    for name, parameters in prototypes:
        plain = re.sub(r"_v\d$", "", name)
        lines.append(f'_Static_assert(sizeof MEANING({plain}) == sizeof "{name}", "{name}");')
        lines.append(f"void *{name}_exists = {name}; CUresult {name}{parameters}")
    source = tmp_path / "both.c"
    source.write_text("\n".join(lines))
    succeed("cc", "-fsyntax-only", "-w", "-I", cuda_home / "include", source)


def test_libcuda_has_every_function_that_the_header_can_select(cuda_home):
    exported = defined_symbols("-D", LIBRARY_DIR / "crosswarp/libcuda.so.1")
    for flags in ([], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]):
        text = succeed("cc", "-E", "-P", *flags, cuda_home / "include/cuda.h")
        declared = set(re.findall(r"^(?!static).*CUresult +(cu\w+) ?\(", text, re.MULTILINE))
        assert len(declared) > 400
        assert declared <= exported
    assert all(re.match("cu[A-Z]", name) for name in exported)


def test_libcudart_12_has_nvidias_names_and_versions(cuda_12_home):
    theirs = defined_symbols("-D", cuda_12_home / "lib/libcudart.so.12")
    extra = {f"{name}@@libcudart.so.12" for name in OLD_LAUNCH_CALLS}
    assert defined_symbols("-D", LIBRARY_DIR / "crosswarp/libcudart.so.12") == theirs | extra


def test_prototypes_are_nvidias(declarations, cuda_home, tmp_path):
    """C refuses a second declaration that differs from the first."""
    prototypes = re.search(r"push\(default\)(.*)#pragma", declarations)[1]
    assert "cudaMemcpy2DAsync(" in prototypes
    source = tmp_path / "both.c"
    source.write_text(f"#include <cuda_runtime.h>\n{prototypes}\n")
    succeed("cc", "-fsyntax-only", "-I", cuda_home / "include", source)


@pytest.mark.parametrize(("flag", "name"), [("-D", "libptxrt.so"), ("-g", "libptxrt.a")])
def test_libptxrt_exports_the_api_and_no_more(nvidia_functions, flag, name):
    assert defined_symbols(flag, LIBRARY_DIR / name) == nvidia_functions | OLD_LAUNCH_CALLS


def test_libcudart_has_nvidias_name_and_versions(nvidia_symbols):
    library = LIBRARY_DIR / "crosswarp/libcudart.so"
    extra = {f"{name}@@libcudart.so.13" for name in OLD_LAUNCH_CALLS}
    assert defined_symbols("-D", library) == nvidia_symbols | extra
    assert "soname: [libcudart.so.13]" in succeed("readelf", "-d", library)


def test_the_core_needs_only_the_c_library():
    dynamic = succeed("readelf", "-d", LIBRARY_DIR / "libcrosswarp-core.so")
    assert set(re.findall(r"Shared library: \[(lib\w+)", dynamic)) == {"libc", "libm"}


def test_the_core_exports_only_its_own_interface():
    text = "".join(path.read_text() for path in (ROOT / "src/runtime/interface").glob("*.h"))
    declared = set(re.findall(r"^(?!static|typedef)\w[\w *]*?(cw_\w+)\(", text, re.MULTILINE))
    exported = defined_symbols("-D", LIBRARY_DIR / "libcrosswarp-core.so")
    assert exported == declared

"""The execution tests on the webgpu device and on WebAssembly."""

import pytest

import support
from support import build_cuda
from support.cases import BUILDS, FOLDER, each_case, run_case
from web.tools import TARGETS, node, settings, translate

QUICK_CASES = {
    "algorithms-histogram",
    "atomics-one_global_address",
    "barriers-count_and_or",
    "barriers-named_barriers_with_arrive",
    "barriers-in_a_loop_that_looks_divergent",
    "floats-rounding_f32",
    "floats-rounding_f64",
    "heap-new_and_delete",
    "integers-logic_and_shifts",
    "memory-generic_pointers",
    "progress-spin_lock_among_siblings",
    "warps-shuffle_widths",
}
UNCHECKED = "an access through a bad address is not caught"
# A part of a case's name, and why the target cannot pass it.
BEYOND_BOTH = {
    "children-": "a kernel cannot launch another",
    "word_indexes_wrap": "there are only 4 GiB of addresses",
    **dict.fromkeys(("faults-null", "fault_ends_threads", "a_surface_traps"), UNCHECKED),
}
BEYOND = {
    "wasm": BEYOND_BOTH,
    "webgpu": {
        **BEYOND_BOTH,
        **dict.fromkeys(("faults-wild", "faults-far", "non_canonical", "misaligned"), UNCHECKED),
        **dict.fromkeys(("dynamic_shared_memory", "cub_sort"), "lavapipe has 32 KiB to share"),
        "grid_synchronisation": "WebGPU does not promise to run two blocks at once",
        "resident_blocks": "WebGPU does not promise to run two blocks at once",
        "lanes_split_between": "a shader that needs no turns goes on, where CUDA would hang",
        "deep_recursion": "lavapipe takes minutes to compile 64 KiB of private memory",
    },
}
# These compare floats with the host's more closely than docs/web.md promises without exact floats.
NEED_EXACT_FLOATS = (
    "floats-",
    "maths-",
    "comparisons-",
    "conversions-",
    "intrinsics-half",
    "shared_atomics",
)


def web_cases():
    for case in each_case():
        for target in TARGETS:
            for floats in ("exact", "loose"):
                if not any(
                    part in case.id
                    for part in [*BEYOND[target], *(NEED_EXACT_FLOATS if floats == "loose" else ())]
                ):
                    marks = (
                        []
                        if case.id in QUICK_CASES and floats == "exact"
                        else [pytest.mark.web_full]
                    )
                    label = f"{case.id}-{target}-{floats}"
                    yield pytest.param(*case.values, target, floats, id=label, marks=marks)


@pytest.mark.parametrize(("source", "flags", "name", "target", "floats"), list(web_cases()))
def test_case(source, flags, name, target, floats):
    # The two runs also differ in whether WebAssembly is compiled for the block's shape.
    env = settings(target, floats == "exact") | {
        "WASM_FIXES_BLOCK": 1 if floats == "loose" else None
    }
    assert run_case(build_cuda(source, *flags), name, target, env, timeout=600).stdout == ""


def test_printf_on_webassembly():
    program = build_cuda(FOLDER / "printing.cu")
    result = run_case(program, "formats", "wasm", settings("wasm", False))
    assert result.stdout == (FOLDER / "printing.txt").read_text()


def test_printf_on_webgpu_goes_as_far_as_a_string_in_shared_memory():
    result = support.run_program(build_cuda(FOLDER / "printing.cu"), "formats", device="webgpu")
    assert result.stdout == (FOLDER / "printing.txt").read_text().partition("shared local")[0]
    assert "printf was given a string outside global memory" in result.stderr


def test_an_assertion_has_the_vms_message():
    program = build_cuda(FOLDER / "programs/faults.cu")
    expected, found = (
        run_case(program, "failed_assertion", name).stderr for name in ("vm", "webgpu")
    )
    assert "Assertion" in expected
    assert found == expected


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("doubles", [False, pytest.param(True, marks=pytest.mark.web_full)])
def test_loose_floats_keep_their_bound(target, doubles):
    program = build_cuda(support.ROOT / "tests/web/programs/loose_floats.cu", "--extended-lambda")
    result = support.run_program(
        program, *["f64"] * doubles, device=target, env=settings(target, False)
    )
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert len(lines) == 18 * (1 + doubles)
    assert [line for line in lines if not float(line.split()[-1]) <= 4] == []


@pytest.mark.web_full
@pytest.mark.parametrize(
    ("source", "flags"),
    [
        pytest.param(source, flags, id=source.stem + variant)
        for source, variant, flags in BUILDS
        if source.stem != "children"
    ],
)
def test_dawn_takes_every_shader(source, flags, tmp_path):
    """wgpu does not check that barriers are in uniform control flow, and browsers do."""
    translate("wgsl", build_cuda(source, *flags), tmp_path)
    node("dawn.mjs", "modules", tmp_path)


@pytest.mark.parametrize("count", [20, pytest.param(2000, marks=pytest.mark.web_full)])
def test_dawn_takes_fuzzed_shaders(count, tmp_path):
    for seed in range(count):
        ptx = tmp_path / f"{seed}.ptx"
        ptx.write_text(
            support.run(support.BUILD_DIR / "tests/fuzz/fuzz", "--print", "--seed", seed).stdout
        )
        translate("wgsl", ptx, tmp_path / str(seed))
    node("dawn.mjs", "modules", *(tmp_path / str(seed) for seed in range(count)))

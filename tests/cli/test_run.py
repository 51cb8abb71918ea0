"""`crosswarp run`."""

import shutil
import signal

import pytest
from cli_inputs import (
    PRINT_VALUE,
    PROBE,
    PROBE_OUTPUT,
    assert_fails,
    assert_prints,
    probe_for_nvidia,
    probe_object,
    probe_without_ptx,
)

from support import LIBRARY_DIR, run, run_nvcc


def test_a_source_gets_its_arguments_and_gives_its_status(crosswarp, device):
    arguments = ["--help", "a b", "", "$HOME"]
    result = crosswarp("run", "--device", device, PROBE, *arguments, env={"PROBE_STATUS": 7})
    assert_prints(result, PROBE_OUTPUT + "".join(f"[{word}]\n" for word in arguments), 7)


@pytest.fixture
def counting_nvcc(tmp_path, cuda_home):
    """A CUDA_HOME whose nvcc adds a line to `calls`, and afterwards runs `hook` if there is one."""
    home = tmp_path / "toolkit"
    (home / "bin").mkdir(parents=True)
    (home / "bin/nvcc").write_text(
        f'#!/bin/sh\necho >>"{home}/calls"\n"{cuda_home}/bin/nvcc" "$@" || exit\n'
        f'if [ -e "{home}/hook" ]; then . "{home}/hook"; rm "{home}/hook"; fi\n'
    )
    (home / "bin/nvcc").chmod(0o755)
    return home


def test_a_source_is_rebuilt_exactly_when_an_input_changes(crosswarp, tmp_path, counting_nvcc):
    def expect(value, builds, *flags):
        command = ["run", "-I", "my headers", *flags, "main.cu"]
        result = crosswarp(*command, cwd=tmp_path, env={"CUDA_HOME": counting_nvcc})
        assert_prints(result, f"{value}\n")
        assert (counting_nvcc / "calls").read_text().count("\n") == builds

    header = tmp_path / "my headers/device only.h"
    header.parent.mkdir()
    header.write_text("#define BASE 1\n")
    prelude = '#ifdef __CUDA_ARCH__\n#include "device only.h"\n#else\n#define BASE 0\n#endif\n'
    (tmp_path / "main.cu").write_text(prelude + PRINT_VALUE)
    expect(1, 1, "-DVALUE=BASE")
    expect(1, 1, "-DVALUE=BASE")

    # This time the header also changes during the build, after nvcc has read it.
    header.write_text("#define BASE 2\n")
    (counting_nvcc / "hook").write_text(f"echo '#define BASE 3' >'{header}'\n")
    expect(2, 2, "-DVALUE=BASE")
    expect(3, 3, "-DVALUE=BASE")
    expect(13, 4, "-DVALUE=BASE+10")
    expect(3, 4, "-DVALUE=BASE")


def test_a_changed_static_library_causes_a_rebuild(crosswarp, tmp_path):
    (tmp_path / "main.cu").write_text('extern "C" int answer();\nint main() { return answer(); }\n')
    for answer in (4, 5):
        (tmp_path / "answer.c").write_text(f"int answer(void) {{ return {answer}; }}\n")
        run("gcc", "-c", "answer.c", cwd=tmp_path).check_returncode()
        run("ar", "rc", "libanswer.a", "answer.o", cwd=tmp_path).check_returncode()
        assert_prints(crosswarp("run", "-L.", "-lanswer", "main.cu", cwd=tmp_path), "", answer)


def test_names_stay_text(crosswarp, tmp_path):
    folder = tmp_path / "costs $5"
    folder.mkdir()
    source = folder / 'it\'s "$HOME" `pwd` \\é.cu'
    source.write_text('#include "value.h"\n' + PRINT_VALUE)
    for value in (1, 2):
        (folder / "value.h").write_text(f"#define VALUE {value}\n")
        assert_prints(crosswarp("run", source.name, cwd=folder), f"{value}\n")
    assert_fails(crosswarp("run", "-DA=$HOME", source), 2, "backslash")


def test_a_compile_error_is_located_and_leaves_nothing(crosswarp, tmp_path):
    source = tmp_path / "wrong.cu"
    source.write_text("\n__global__ void kernel() { undeclared(); }\n")
    result = crosswarp("run", source, env={"TMPDIR": tmp_path})
    assert_fails(result, 1, "wrong.cu(2)", "undeclared")
    assert list(tmp_path.iterdir()) == [source]


def test_it_works_without_a_cache_and_leaves_nothing(crosswarp, tmp_path):
    result = crosswarp("run", PROBE, env={"CROSSWARP_CACHE": "/dev/null", "TMPDIR": tmp_path})
    assert_prints(result, PROBE_OUTPUT)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
def test_a_program_that_points_at_nvidias_runtime_gets_ours(crosswarp, cuda_home, device, tags):
    program = probe_for_nvidia("-cudart=shared", "-Xlinker", f"{tags},-rpath={cuda_home}/lib64")
    assert_prints(crosswarp("run", f"--device={device}", program), PROBE_OUTPUT)


def test_a_program_with_address_sanitizer_runs(crosswarp, device):
    program = probe_for_nvidia("-cudart=shared", "-Xcompiler", "-fsanitize=address")
    assert_prints(crosswarp("run", f"--device={device}", program), PROBE_OUTPUT)


def test_a_script_passes_our_runtime_on(crosswarp):
    program = probe_for_nvidia("-cudart=shared")
    assert_prints(crosswarp("run", "sh", "-c", '"$0"; exit 3', program), PROBE_OUTPUT, 3)


def test_input_and_signals_are_the_programs(crosswarp):
    result = crosswarp("run", "sh", "-c", "cat; kill -TERM $$", input="typed")
    assert_prints(result, "typed", -signal.SIGTERM)


def test_the_device_comes_from_the_option_and_then_the_environment(crosswarp):
    def chosen(*options, **env):
        return crosswarp("run", *options, "printenv", "CROSSWARP_DEVICE", env=env).stdout.strip()

    assert chosen() == "cpu"
    assert chosen(CROSSWARP_DEVICE="vm") == "vm"
    assert chosen("--device", "cpu", CROSSWARP_DEVICE="vm") == "cpu"


def test_a_program_linked_to_libptxrt_needs_no_path(crosswarp):
    program = probe_for_nvidia("-cudart=none", "-L", LIBRARY_DIR, "-lptxrt")
    assert_prints(crosswarp("run", program.name, cwd=program.parent), PROBE_OUTPUT)


def test_a_stripped_program_with_our_static_runtime_runs(crosswarp):
    flags = ["-cudart=none", "-Xlinker", "-s"]
    program = run_nvcc(probe_object(), LIBRARY_DIR / "libptxrt.a", "-arch=sm_80", *flags)
    assert_prints(crosswarp("run", program), PROBE_OUTPUT)


@pytest.mark.parametrize("flags", [(), ("-Xlinker", "-s")], ids=["whole", "stripped"])
def test_nvidias_static_runtime_is_told_the_flag(crosswarp, flags):
    assert_fails(crosswarp("run", probe_for_nvidia(*flags)), 1, "-cudart=shared")


def test_a_program_without_ptx_is_told_the_flag(crosswarp):
    assert_fails(crosswarp("run", probe_without_ptx()), 1, "PTX", "compute_")


def test_a_program_for_another_cuda_is_told_so(crosswarp, tmp_path):
    program = tmp_path / "old"
    built = probe_for_nvidia("-cudart=shared").read_bytes()
    program.write_bytes(built.replace(b"libcudart.so.13", b"libcudart.so.11"))
    program.chmod(0o755)
    assert_fails(crosswarp("run", program), 1, "version 12 or 13")


def test_what_is_not_a_program_is_refused(crosswarp, tmp_path):
    assert_fails(crosswarp("run", tmp_path), 1, "neither")
    assert_fails(crosswarp("run", __file__), 1, "neither")
    cut = tmp_path / "cut"
    cut.write_bytes(probe_for_nvidia("-cudart=shared").read_bytes()[:70])
    cut.chmod(0o755)
    assert_fails(crosswarp("run", cut), 1, "cannot run")


def test_a_moved_prefix_uses_its_own_libraries(build_dir, cuda_home, tmp_path):
    prefix = tmp_path / "my tools, moved"
    for folder in ("bin", "lib", "libexec"):
        shutil.copytree(build_dir / folder, prefix / folder, symlinks=True)
    command = prefix / "bin/crosswarp"
    env = {"LD_LIBRARY_PATH": None}
    rpath = f"--disable-new-dtags,-rpath={cuda_home}/lib64"
    program = probe_for_nvidia("-cudart=shared", "-Xlinker", rpath)
    assert_prints(run(command, "run", program, env=env), PROBE_OUTPUT)
    assert str(prefix) in run(command, "run", "cat", "/proc/self/maps", env=env).stdout

    run(command, "cc", probe_object(), "-o", tmp_path / "linked").check_returncode()
    assert_prints(run(tmp_path / "linked", env=env), PROBE_OUTPUT)
    assert str(prefix) in run("ldd", tmp_path / "linked", env=env).stdout

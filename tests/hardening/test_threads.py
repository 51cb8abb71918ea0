"""The runtime under many host threads. `./dev test threads` builds it with ThreadSanitizer."""

from pathlib import Path

import pytest

from api.test_behaviour import CASES, HERE, PROGRAMS
from support import BUILD_DIR, build_cuda, run_program

SOAK = Path(__file__).with_name("soak.cu")
SANITIZED = ["-ccbin", "clang++-19", "-Xcompiler", "-fsanitize=thread", "-g"]
LIBRARIES = BUILD_DIR / "threads/lib"
ENVIRONMENT = {
    "LD_LIBRARY_PATH": f"{LIBRARIES}:{LIBRARIES}/crosswarp",
    "TSAN_OPTIONS": f"allocator_may_return_null=1 suppressions='{SOAK.with_name('nvcc.supp')}'",
}


@pytest.mark.parametrize("launches", [40000, pytest.param(1000000, marks=pytest.mark.threads_full)])
def test_memory_stays_flat(launches):
    result = run_program(build_cuda(SOAK), launches, timeout=900)
    assert result.returncode == 0, result.stderr
    early, late = map(int, result.stdout.split())
    print(f"{early} kB after a fifth of {launches} launches, and {late} kB at the end")
    assert late - early < 2048


@pytest.mark.threads_full
@pytest.mark.parametrize(("program", "case"), [*CASES, ("soak", "4000")])
def test_no_race_in_the_runtime(program, case, device):
    source = SOAK if program == "soak" else HERE / f"{program}.cu"
    built = build_cuda(source, *PROGRAMS.get(program, []), *SANITIZED)
    assert (LIBRARIES / "libptxrt.so").exists()
    result = run_program(built, case, device=device, env=ENVIRONMENT)
    assert result.returncode == 0, result.stderr

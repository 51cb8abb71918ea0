"""Builds and runs the contenders' programs."""

import json
import os
import platform
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
ROOT = SOURCES.parent
PROGRAMS = ROOT / "build/bench"
LIBRARIES = ROOT / "build/lib"
PROCESSORS = sorted(os.sched_getaffinity(0))

CLANG = ["clang-19", "-O3", "-g", "-march=native", "-D_GNU_SOURCE"]
CLANG += ["-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"]
VECTOR_MATHS = ["-fveclib=libmvec", "-lmvec"] if platform.machine() == "x86_64" else []


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Output:
    norm: float
    checksums: list[float]


@dataclass(frozen=True)
class Result:
    """What one process found. Times are in seconds."""

    runtime: str
    compile_time: float
    run_time: float
    tolerance: float
    outputs: list[Output]


@dataclass(frozen=True)
class Contender:
    name: str
    compiler: Sequence[str]
    source: str
    flags: Sequence[str]
    cache_variable: str | None = None
    threads_variable: str | None = None
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def program(self) -> Path:
        return PROGRAMS / self.name

    def build(self) -> None:
        # The same objects go into every program, so that all have the same inputs and checksums.
        objects = [
            make(PROGRAMS / f"{stem}.o", [*CLANG, "-fPIE", "-c", SOURCES / f"{stem}.c"])
            for stem in ("harness", "benchmarks")
        ]
        make(self.program, [*self.compiler, SOURCES / self.source, *objects, *self.flags, "-lm"])

    def benchmarks(self) -> list[str]:
        return execute([self.program, "--list"]).split()

    @contextmanager
    def empty_cache(self) -> Iterator[dict[str, str]]:
        """Gives the environment for runs that share a new kernel cache."""
        with tempfile.TemporaryDirectory() as cache:
            yield self.environment | ({self.cache_variable: cache} if self.cache_variable else {})

    def run(
        self,
        benchmark: str,
        seconds: float,
        processors: Sequence[int] = PROCESSORS,
        settings: Mapping[str, str] | None = None,
    ) -> Result:
        """Each run has a process of its own and an empty kernel cache."""
        confine = ["taskset", "--cpu-list", ",".join(map(str, processors))]
        with self.empty_cache() as environment:
            environment.update(settings or {})
            if self.threads_variable:
                environment[self.threads_variable] = str(len(processors))
            text = execute([*confine, self.program, benchmark, str(seconds)], environment)
        fields = json.loads(text)
        fields["outputs"] = [
            Output(float.fromhex(output["norm"]), list(map(float.fromhex, output["checksums"])))
            for output in fields["outputs"]
        ]
        return Result(**fields)


def check(benchmark: str, contender: str, result: Result, reference: Result) -> None:
    for output, expected in zip(result.outputs, reference.outputs, strict=True):
        for found, wanted in zip(output.checksums, expected.checksums, strict=True):
            # Written so that a NaN fails, and so does a reference that computed nothing.
            if not (expected.norm > 0 and abs(found - wanted) <= result.tolerance * expected.norm):
                raise BenchmarkError(
                    f"{benchmark}: {contender} has the checksum {found!r} and {OPENMP.name} has "
                    f"{wanted!r}; they may differ by {result.tolerance * expected.norm:.3g}"
                )


def execute(command: Sequence[str | Path], changes: dict[str, str] | None = None) -> str:
    environment = os.environ | (changes or {})
    try:
        return subprocess.check_output(command, env=environment, text=True)
    except FileNotFoundError:
        raise BenchmarkError(f"there is no {command[0]}; ./dev bench installs it") from None
    except subprocess.CalledProcessError as error:
        words = " ".join(map(str, command))
        raise BenchmarkError(f"{words} ended with status {error.returncode}") from None


def make(product: Path, command: Sequence[str | Path], inputs: Sequence[Path] = ()) -> Path:
    """Runs the command unless its product is newer than its inputs: by default, all of bench/."""
    newest = max(path.stat().st_mtime for path in inputs or SOURCES.iterdir() if path.is_file())
    if not product.exists() or product.stat().st_mtime < newest:
        product.parent.mkdir(parents=True, exist_ok=True)
        execute([*command, "-o", product])
    return product


CROSSWARP = Contender(
    "crosswarp",
    ["nvcc", "-O3", "-arch=compute_80"],
    "host_cuda.cu",
    ["-cudart=shared", f"-L{LIBRARIES}", "-lptxrt", "-Xlinker", f"-rpath={LIBRARIES}"],
    "CROSSWARP_CACHE",
    environment={"CROSSWARP_DEVICE": "cpu"},
)
POCL = Contender(
    "pocl",
    CLANG,
    "host_opencl.c",
    [f'-DCW_OPENCL_SOURCE="{SOURCES / "kernels.cl"}"', "-lOpenCL"],
    "POCL_CACHE_DIR",
    "POCL_CPU_MAX_CU_COUNT",
    {"OCL_ICD_VENDORS": str(ROOT / ".deps/pocl/etc/OpenCL/vendors")},
)
OPENMP = Contender(
    "openmp",
    CLANG,
    "host_openmp.c",
    ["-fopenmp", "-ffast-math", *VECTOR_MATHS],
    threads_variable="OMP_NUM_THREADS",
    environment={"OMP_PROC_BIND": "true"},
)
CONTENDERS = {contender.name: contender for contender in (CROSSWARP, POCL, OPENMP)}

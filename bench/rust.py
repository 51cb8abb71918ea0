"""The study of kernels that are translated to Rust, against plain loops in Rust."""

import statistics

from contenders import PROGRAMS, ROOT, SOURCES, execute
from table import milliseconds, print_cells, print_heading, ratio

PRODUCTS = ROOT / "build/rust/release"
RUSTC = ["rustc", "--edition=2024", "-Copt-level=3", f"-L{PRODUCTS}/deps"]
RUSTC += [f"--extern=crosswarp={PRODUCTS}/libcrosswarp.rlib", str(SOURCES / "host_rust.rs")]
SCALAR = ["-Cno-vectorize-loops", "-Cno-vectorize-slp"]


def measure(name: str, flags: list[str], rounds: int, seconds: float) -> dict[str, list[float]]:
    """For each kernel, the least times of its translation and of the plain loop."""
    execute([*RUSTC, *flags, "-o", PROGRAMS / name], {"KERNELS": str(PROGRAMS / "kernels.rs")})
    least: dict[str, list[float]] = {}
    for _ in range(rounds):
        for kernel, *words in map(str.split, execute([PROGRAMS / name, str(seconds)]).splitlines()):
            times = list(map(float, words))
            least[kernel] = list(map(min, times, least.get(kernel, times)))
    return least


def study_rust(rounds: int, seconds: float) -> None:
    manifest = ROOT / "bindings/rust/Cargo.toml"
    execute(["cargo", "build", "--quiet", "--release", "--manifest-path", manifest])
    output = PROGRAMS / "kernels.rs"
    execute(["crosswarp", "translate", "--to=rust", SOURCES / "kernels.cu", "-o", output])
    usual = measure("rust", [], rounds, seconds)
    scalar = measure("rust-scalar", SCALAR, rounds, seconds)
    print_heading("Rust (ms)", ["translated", "scalar", "vectorised", "vs scalar", "vs vector"])
    speeds = []
    for kernel, (translated, vectorised) in usual.items():
        times = [translated, scalar[kernel][1], vectorised]
        speeds.append([time / translated for time in times[1:]])
        print_cells(kernel, [*map(milliseconds, times), *map(ratio, speeds[-1])])
    means = map(statistics.geometric_mean, zip(*speeds, strict=True))
    print_cells("geometric mean", ["", "", "", *map(ratio, means)])

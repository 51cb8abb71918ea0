"""Compares Crosswarp's speed with PoCL's and OpenMP's. docs/performance.md gives the method."""

import argparse
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path

import plot
from contenders import CONTENDERS, CROSSWARP, OPENMP, PROCESSORS, BenchmarkError, Result, check
from studies import STUDIES
from table import print_cells, print_heading, ratio

EMPTY = "empty"

# By benchmark and then by contender, a result for each round.
Results = dict[str, dict[str, list[Result]]]
# Seconds, by contender.
Row = dict[str, float]


def measure(benchmarks: list[str], contenders: list[str], rounds: int, seconds: float) -> Results:
    results: Results = {benchmark: defaultdict(list) for benchmark in benchmarks}
    references = {benchmark: OPENMP.run(benchmark, 0) for benchmark in benchmarks}
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr)
        first = number % len(contenders)
        for benchmark in benchmarks:
            for name in contenders[first:] + contenders[:first]:
                result = CONTENDERS[name].run(benchmark, seconds)
                check(benchmark, name, result, references[benchmark])
                results[benchmark][name].append(result)
    return results


def optimised_compile_times(kernels: list[str], rounds: int) -> list[float]:
    """A launch of one block may be small, and only with tuning off is it sure to be optimised."""
    settings = {"CROSSWARP_TUNING": "off"}
    return [
        min(CROSSWARP.run(kernel, 0, settings=settings).compile_time for _ in range(rounds))
        for kernel in kernels
    ]


def least(results: Results, time: Callable[[Result], float]) -> dict[str, Row]:
    return {
        benchmark: {name: min(map(time, rounds)) for name, rounds in by_contender.items()}
        for benchmark, by_contender in results.items()
    }


def combine(rows: Collection[Row], average: Callable[[list[float]], float]) -> Row:
    return {name: average([row[name] for row in rows]) for name in next(iter(rows))}


class Table:
    """A column of times for each contender, and one of Crosswarp's speed against each other."""

    def __init__(self, contenders: list[str]) -> None:
        self.contenders = contenders
        opponents = [name for name in contenders if name != CROSSWARP.name]
        self.opponents = opponents if CROSSWARP.name in contenders else []

    def print_heading(self, label: str) -> None:
        print_heading(label, self.contenders + [f"vs {name}" for name in self.opponents])

    def print_row(self, label: str, row: Row, unit: float = 1e-3) -> None:
        times = [f"{row[name] / unit:.2f}" if name in row else "-" for name in self.contenders]
        ratios = [
            ratio(row[name] / row[CROSSWARP.name]) if name in row else "-"
            for name in self.opponents
        ]
        print_cells(label, times + ratios)


def kernel_times(results: Results) -> dict[str, Row]:
    """Each kernel's run times and then their mean, or nothing if no kernel was run."""
    rows = least(results, lambda result: result.run_time)
    rows.pop(EMPTY, None)
    if rows:
        rows["geometric mean"] = combine(rows.values(), statistics.geometric_mean)
    return rows


def report(results: Results, contenders: list[str], rounds: int) -> None:
    for name, turns in next(iter(results.values())).items():
        print(f"{name}: {turns[0].runtime}")
    print(f"{len(PROCESSORS)} cores. All checksums agree.")

    table = Table(contenders)
    if table.opponents:
        print("A ratio above 1 means that Crosswarp is faster.")
    kernels = [benchmark for benchmark in results if benchmark != EMPTY]
    if kernels:
        table.print_heading("kernel (ms)")
        for label, row in kernel_times(results).items():
            table.print_row(label, row)

    table.print_heading("latency")
    if EMPTY in results:
        run_times = least(results, lambda result: result.run_time)
        table.print_row("empty launch and wait (us)", run_times[EMPTY], 1e-6)
    if kernels:
        compile_times = least(results, lambda result: result.compile_time)
        median = combine([compile_times[kernel] for kernel in kernels], statistics.median)
        median.pop(OPENMP.name, None)
        if CROSSWARP.name in median:
            median[CROSSWARP.name] = statistics.median(optimised_compile_times(kernels, rounds))
        table.print_row("median cold compile (ms)", median)


def choose(chosen: str | None, known: list[str], kind: str) -> list[str]:
    names = known if chosen is None else list(dict.fromkeys(chosen.split(",")))
    for name in names:
        if name not in known:
            raise argparse.ArgumentError(None, f"no {kind} '{name}'; there are {', '.join(known)}")
    return names


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "--only", metavar="NAME,...", help="the kernels and studies to run (default: all)"
    )
    parser.add_argument(
        "--contenders", metavar="NAME,...", help=f"(default: {','.join(CONTENDERS)})"
    )
    parser.add_argument("--rounds", type=int, default=3, help="(default: %(default)s)")
    parser.add_argument(
        "--seconds",
        type=float,
        default=0.3,
        help="how long a contender repeats a kernel in each round (default: %(default)s)",
    )
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="also draw the speeds")
    return parser


def check_plot(path: Path, benchmarks: list[str], contenders: list[str]) -> None:
    """Finds what would stop the plot before minutes are spent on measuring."""
    if set(benchmarks) <= {EMPTY} or OPENMP.name not in contenders or len(contenders) < 2:
        raise argparse.ArgumentError(
            None, f"--plot needs a kernel, and {OPENMP.name} with another contender"
        )
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentError(None, f"--plot: '{path}' is not a file in an existing folder")


def run(options: argparse.Namespace) -> None:
    contenders = choose(options.contenders, list(CONTENDERS), "contender")
    OPENMP.build()
    studies = list(STUDIES) if CROSSWARP.name in contenders else []
    chosen = choose(options.only, OPENMP.benchmarks() + studies, "kernel or study")
    benchmarks = [name for name in chosen if name not in studies]
    if options.plot:
        check_plot(options.plot, benchmarks, contenders)
    for name in contenders:
        CONTENDERS[name].build()

    if benchmarks:
        results = measure(benchmarks, contenders, options.rounds, options.seconds)
        report(results, contenders, options.rounds)
        if options.plot:
            options.plot.write_text(plot.draw(kernel_times(results)))
    for name in chosen:
        if name in studies:
            STUDIES[name](options.rounds, options.seconds)


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        run(options)
    except argparse.ArgumentError as error:
        parser.error(str(error))
    except (BenchmarkError, OSError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()

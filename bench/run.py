"""Compares Crosswarp's speed with PoCL's and OpenMP's. docs/performance.md gives the method."""

import argparse
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Collection

from contenders import CONTENDERS, CORES, CROSSWARP, OPENMP, BenchmarkError, Result

EMPTY = "empty"
LABEL_WIDTH = 26
CELL_WIDTH = 12

# By benchmark and then by contender, a result for each round.
Results = dict[str, dict[str, list[Result]]]
# Seconds, by contender.
Row = dict[str, float]


def check(benchmark: str, contender: str, result: Result, reference: Result) -> None:
    for output, expected in zip(result.outputs, reference.outputs, strict=True):
        for found, wanted in zip(output.checksums, expected.checksums, strict=True):
            # Written so that a NaN fails, and so does a reference that computed nothing.
            if not (expected.norm > 0 and abs(found - wanted) <= result.tolerance * expected.norm):
                raise BenchmarkError(
                    f"{benchmark}: {contender} has the checksum {found!r} and {OPENMP.name} has "
                    f"{wanted!r}; they may differ by {result.tolerance * expected.norm:.3g}"
                )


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
        print()
        self.print_cells(label, self.contenders + [f"vs {name}" for name in self.opponents])

    def print_row(self, label: str, row: Row, unit: float = 1e-3) -> None:
        times = [f"{row[name] / unit:.2f}" if name in row else "-" for name in self.contenders]
        ratios = [
            f"{row[name] / row[CROSSWARP.name]:.2f}x" if name in row else "-"
            for name in self.opponents
        ]
        self.print_cells(label, times + ratios)

    @staticmethod
    def print_cells(label: str, cells: list[str]) -> None:
        print(label.ljust(LABEL_WIDTH) + "".join(cell.rjust(CELL_WIDTH) for cell in cells))


def report(results: Results, contenders: list[str]) -> None:
    for name, rounds in next(iter(results.values())).items():
        print(f"{name}: {rounds[0].runtime}")
    print(f"{CORES} cores. All checksums agree.")

    table = Table(contenders)
    if table.opponents:
        print("A ratio above 1 means that Crosswarp is faster.")
    run_times = least(results, lambda result: result.run_time)
    empty = run_times.pop(EMPTY, None)
    if run_times:
        table.print_heading("kernel (ms)")
        for benchmark, row in run_times.items():
            table.print_row(benchmark, row)
        table.print_row("geometric mean", combine(run_times.values(), statistics.geometric_mean))

    table.print_heading("latency")
    if empty:
        table.print_row("empty launch and wait (us)", empty, 1e-6)
    if run_times:
        compile_times = least(results, lambda result: result.compile_time)
        median = combine([compile_times[benchmark] for benchmark in run_times], statistics.median)
        median.pop(OPENMP.name, None)
        table.print_row("median cold compile (ms)", median)


def choose(chosen: str | None, known: list[str], kind: str) -> list[str]:
    names = known if chosen is None else list(dict.fromkeys(chosen.split(",")))
    for name in names:
        if name not in known:
            raise argparse.ArgumentError(None, f"no {kind} '{name}'; there are {', '.join(known)}")
    return names


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--only", metavar="NAME,...", help="the kernels to run (default: all)")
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
    return parser


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        contenders = choose(options.contenders, list(CONTENDERS), "contender")
        OPENMP.build()
        benchmarks = choose(options.only, OPENMP.benchmarks(), "kernel")
        for name in contenders:
            CONTENDERS[name].build()
        report(measure(benchmarks, contenders, options.rounds, options.seconds), contenders)
    except argparse.ArgumentError as error:
        parser.error(str(error))
    except BenchmarkError as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()

"""Makes first inputs for the libFuzzer targets, and runs each. `./dev test parsers` calls this."""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build/parsers"
EXAMPLE = ROOT / "examples/vector_add.cu"
LONGEST_TEXT = 6000
TARGETS = ["ptx", "fatbin", "elf", "ir", "python"]


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def split_ptx() -> list[str]:
    """Each kernel of the tests' programs, under its module's declarations."""
    texts = []
    for source in sorted((ROOT / "tests/execution/programs").glob("*.cu")):
        flags = ["-std=c++17", "-extended-lambda", f"-I{source.parents[1]}/harness"]
        ptx = output_of("crosswarp", "translate", "--to", "ptx", "-w", *flags, source)
        head, *kernels = re.split(
            r"^(?=(?:\.visible )?\.entry)", re.sub("//.*", "", ptx), flags=re.M
        )
        texts += [
            (head if len(head) < 3000 else head.partition("\n\n\n")[0]) + each for each in kernels
        ]
    return [re.sub(r"\s+", " ", text) for text in texts if len(text) < 2 * LONGEST_TEXT]


def make_inputs(target: str, folder: Path) -> None:
    texts = []
    if target == "ptx":
        texts = split_ptx()
    elif target == "ir":
        for path in (ROOT / "tests/unit").rglob("*.c"):
            for run in re.findall(r'(?:"(?:[^"\\\n]|\\.)*"\s*)+', path.read_text()):
                text = "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', run)).replace("\\n", "\n")
                texts += [text] if text.count("\n") > 2 else []
        texts.append(output_of("crosswarp", "translate", "--to", "ir", EXAMPLE))
    elif target == "python":
        head, *kernels = (ROOT / "tests/python/dialect.py").read_text().split("@wp.kernel")
        texts = [f"{head}@wp.kernel{each}" for each in kernels]
        texts.append(head + "@wp.kernel".join(["", *kernels[14:17]]))
    else:
        forms = {
            "fatbin": ["-fatbin -compress-mode=none", "-fatbin -compress-mode=speed", "-fatbin"],
            "elf": ["-c", "-c -rdc=true", "-cudart=shared -Xlinker=-s", "-cubin -lineinfo"],
        }
        for number, flags in enumerate(forms[target]):
            output_of("nvcc", "-arch=sm_80", *flags.split(), EXAMPLE, "-o", folder / str(number))
    for number, text in enumerate(texts):
        (folder / str(number)).write_text(text)


def fuzz(target: str, seconds: int) -> bool:
    folder = WORK / "inputs" / target
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        make_inputs(target, folder)
    # A fat binary may unpack to 1 GiB.
    options = [
        f"-max_total_time={seconds}",
        "-timeout=20",
        "-rss_limit_mb=3000",
        "-print_final_stats=1",
    ]
    options += [f"-artifact_prefix={WORK}/{target}-", "-verbosity=0"]
    options += [] if target == "elf" else [f"-max_len={LONGEST_TEXT}"]
    command = [str(WORK / f"bin/fuzz_{target}"), *options, str(folder)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    runs = re.findall(r"number_of_executed_units: (\d+)", result.stderr)
    print(
        f"{target}: {result.stderr[-6000:] if result.returncode else f'{runs[0]} inputs, clean'}",
        flush=True,
    )
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=TARGETS)
    parser.add_argument("--seconds", type=int, default=900, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda target: fuzz(target, options.seconds), options.only))
    sys.exit(not all(outcomes))


main()

"""What `translate` makes of Python, and what it refuses."""

import json
import re
from pathlib import Path

import pytest

from support import ROOT, crosswarp, run

DIALECT = Path(__file__).with_name("dialect.py")
HEAD = """import warp as wp

@wp.kernel
def k(x: wp.array(dtype=float), v: wp.array(dtype=wp.vec3), n: int):
    i = wp.tid()
"""

# A body, where ^ stands before the place that the error must name, and some of the message.
MISTAKES = [
    ("x[i] = ^missing", "missing"),
    ("x[i] = wp.^sine(1.0)", "sine"),
    ("x[i] = x[i] ^+ n", "float"),
    ("x[i] ^= v[i]", "vec3"),
    ("^x[1.5] = 1.0", "int"),
    ("x[i] = ^v[i][3]", "3"),
    ("x[i] = wp.^dot(v[i])", "dot"),
    ("x[i] = ^'text'", "string"),
    ("x[i] = ^[1.0]", "list"),
    ("x[i] = ^lambda: 1", "lambda"),
    ("n = 1 ^/ 0", "zero"),
    ("n = ^99999999999", "int"),
    ("^try: pass", "try"),
    ("^with x: pass", "with"),
    ("^break", "loop"),
    ("^return 1.0", "return"),
    ("for a in ^x: pass", "range"),
    ("if n > 0: a = 1.0\n    x[i] = ^a", "'a'"),
    ("a = 1.0\n    ^a = v[i]", "vec3"),
    ("a = 1.0\n      ^a = 2.0", "indent"),
    ("x[i] = ^(1.0", "bracket"),
    ("x[i] = 1.0 ^$", "$"),
    ("^k(x, v, n)", "k"),
]


def translate(folder, text, target="cuda"):
    (folder / "k.py").write_bytes(text if isinstance(text, bytes) else text.encode())
    return crosswarp("translate", "--to", target, "k.py", cwd=folder)


@pytest.mark.parametrize(("body", "words"), MISTAKES)
def test_a_mistake_is_located(tmp_path, body, words):
    text = f"{HEAD}    {body}\n"
    lines = text.partition("^")[0].split("\n")
    result = translate(tmp_path, text.replace("^", ""))
    assert (result.returncode, result.stdout) == (1, "")
    place, _, message = result.stderr.splitlines()[0].partition(": error: ")
    assert place == f"k.py:{len(lines)}:{len(lines[-1]) + 1}", result.stderr
    assert words in message


@pytest.mark.parametrize(
    "body",
    [
        "x[i] = " + "(" * 9999 + "1.0" + ")" * 9999,
        "x[i] = 1.0" + " + x[i]" * 99999,
        "x[i] = " + "-" * 99999 + "x[i]",
        "\0",
    ],
    ids=["brackets", "sum", "signs", "nul"],
)
def test_extreme_source_is_refused(tmp_path, body):
    result = translate(tmp_path, f"{HEAD}    {body}\n")
    assert result.returncode == 1
    assert re.match(r"k\.py:6:\d+: error: ", result.stderr)


def test_a_kernel_without_an_adjoint_gets_a_warning(tmp_path):
    result = translate(tmp_path, f"{HEAD}    a = wp.atomic_add(x, 0, 1.0)\n    v[i] *= a\n")
    assert result.returncode == 0
    assert re.match(r"k\.py:6:\d+: warning: ", result.stderr)
    assert re.findall(r"k_cuda_kernel_(\w+)\(", result.stdout) == ["forward"]


def test_the_way_a_file_is_saved_makes_no_difference(tmp_path):
    text = DIALECT.read_text()
    clean = translate(tmp_path, text)
    assert clean.returncode == 0
    for saved in ["\ufeff" + text.replace("\n", "\r\n"), text.replace("    ", "\t").rstrip()]:
        assert translate(tmp_path, saved).stdout == clean.stdout


@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_the_dialect_verifies(tmp_path, target):
    result = crosswarp("corpus", "--from", DIALECT, "-d", target, "--verify", "-o", tmp_path)
    assert result.returncode == 0, result.stderr
    records = [json.loads(path.read_text()) for path in tmp_path.glob("*.json")]
    assert len(records) == DIALECT.read_text().count("@wp.kernel")
    assert all(record["cpp_backward"] and record["metadata"]["verified"] for record in records)


def test_the_example_runs_as_cpp(tmp_path):
    source = ROOT / "examples/springs.py"
    assert crosswarp("translate", "--to", "cpp", source, "-o", tmp_path / "k.cpp").returncode == 0
    (tmp_path / "main.cpp").write_text("""
        #include "k.cpp"
        int main() {
            float stretch[] = {3}, energy[] = {0}, gradient[] = {0}, seed[] = {1};
            spring_energy_cpu_kernel_forward(1, stretch, 4, energy);
            spring_energy_cpu_kernel_backward(1, stretch, 4, energy, gradient, seed);
            return !(energy[0] == 18 && gradient[0] == 12);
        }""")
    built = run("g++", "-Wall", "-Werror", "main.cpp", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    assert run(tmp_path / "a.out").returncode == 0


def test_python_reaches_every_target(tmp_path):
    source = ROOT / "examples/springs.py"
    kernels = json.loads(crosswarp("inspect", "--json", source).stdout)["kernels"]
    assert sorted(kernel["name"].rpartition("_")[2] for kernel in kernels) == [
        "backward",
        "forward",
    ]
    for target in ["ptx", "hip", "hsaco", "wgsl", "wasm", "rust"]:
        output = tmp_path / target
        result = crosswarp("translate", "--to", target, source, "-o", output)
        assert result.returncode == 0, result.stderr
        files = filter(Path.is_file, [output, *output.rglob("*")])
        assert any(b"spring_energy_cuda_kernel_backward" in each.read_bytes() for each in files)

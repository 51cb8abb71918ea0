"""`crosswarp corpus`: its records, their proof, and runs that are shared, killed or starved."""

import ast
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from support import BUILD_DIR, crosswarp, run

PROGRAM = BUILD_DIR / "bin/crosswarp"
CATEGORIES = ["arithmetic", "math", "vector", "matrix", "control_flow", "atomic"]


def make(folder, *arguments, **options):
    result = crosswarp("corpus", *arguments, "-o", folder, **options)
    assert result.returncode == 0, result.stderr
    return result


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def records(folder):
    texts = [path.read_text() for path in sorted(folder.glob("*.json"))]
    texts += [line for path in sorted(folder.glob("*.jsonl")) for line in path.open()]
    return [json.loads(text) for text in texts]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    make(folder, "-n", 10000, "-d", "cuda", "--format", "jsonl")
    return folder


@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_records_have_the_documented_fields(tmp_path, target):
    result = make(tmp_path, "-n", 12, "--device", target, "-s", 7)
    found = records(tmp_path)
    assert [record["metadata"]["category"] for record in found] == CATEGORIES * 2
    for index, record in enumerate(found):
        metadata = record["metadata"]
        kernel = ast.parse(record["python_source"]).body[-1]
        wanted = {"format_version": 1, "device": target, "seed": 7, "index": index}
        wanted |= {"verified": False, "kernel_name": kernel.name}
        assert wanted.items() <= metadata.items()
        assert metadata["description"] == ast.get_docstring(kernel)
        assert f"{kernel.name}_{target}_kernel_forward(" in record["cpp_forward"]
        assert f"{kernel.name}_{target}_kernel_backward(" in record["cpp_backward"]
    assert all(category in result.stdout for category in CATEGORIES)


def test_formats_agree_and_seeds_differ(tmp_path, many):
    make(tmp_path / "same", "-n", 20, "-d", "cuda")
    make(tmp_path / "other", "-n", 20, "-d", "cuda", "-s", 1)
    first = records(many)[:20]
    assert records(tmp_path / "same") == first
    sources = {record["python_source"] for record in first + records(tmp_path / "other")}
    assert len(sources) == 40


def skeleton(source):
    """The tree with the functions of Warp that it calls, but no other name and no constant."""
    return tuple(
        node.attr if isinstance(node, ast.Attribute) else type(node).__name__
        for routine in ast.parse(source).body
        if isinstance(routine, ast.FunctionDef)
        for statement in routine.body
        for node in ast.walk(statement)
    )


def test_kernels_are_distinct(many):
    distinct = len({skeleton(record["python_source"]) for record in records(many)})
    print(distinct, "distinct")
    assert distinct >= 9900


def test_kernels_have_no_unused_name(many):
    for record in records(many)[:2000]:
        for routine in ast.parse(record["python_source"]).body[1:]:
            nodes = list(ast.walk(routine))
            names = [node for node in nodes if isinstance(node, ast.Name)]
            made = {node.arg for node in nodes if isinstance(node, ast.arg)}
            made |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
            made -= {node.target.id for node in nodes if isinstance(node, ast.For)}
            used = {node.id for node in names if isinstance(node.ctx, ast.Load)}
            assert made <= used, record["python_source"]


def test_datasets_loads_the_shards(tmp_path, many):
    script = """if True:
        import sys, datasets
        rows = datasets.load_dataset("json", data_files=sys.argv[1] + "/*.jsonl", split="train")
        print(len(rows), rows[9999]["metadata"]["index"])"""
    result = run(sys.executable, "-c", script, many, env={"HF_HOME": tmp_path, "HF_HUB_OFFLINE": 1})
    assert result.stdout == "10000 9999\n", result.stderr


@pytest.mark.parametrize("target", ["cpu", "cuda"])
@pytest.mark.parametrize("count", [120, pytest.param(10000, marks=pytest.mark.corpus_full)])
def test_pairs_verify(tmp_path, target, count):
    make(tmp_path, "-n", count, "-d", target, "--verify", "--format", "jsonl", timeout=850)
    assert [record["metadata"]["verified"] for record in records(tmp_path)] == [True] * count


def test_pairs_verify_without_nvcc(tmp_path):
    arguments = ["-n", 24, "-d", "cuda", "--verify", "-o", tmp_path]
    result = crosswarp("corpus", *arguments, env={"CROSSWARP_COMPILER": "clang"})
    assert result.returncode == 0, result.stderr
    assert [record["metadata"]["verified"] for record in records(tmp_path)] == [True] * 24


@pytest.mark.parametrize(
    ("direction", "witness"), [("backward", "finite differences"), ("forward", "the Python source")]
)
def test_a_planted_fault_is_caught(tmp_path, cuda_home, direction, witness):
    """The compiler is one that first turns each cosine of one direction's kernels into a sine."""
    compiler = tmp_path / "bin/nvcc"
    compiler.parent.mkdir()
    compiler.write_text(f"""#!{sys.executable}
import os, pathlib, re, sys
path = next(pathlib.Path(word) for word in sys.argv if word.endswith(".cu"))
spoil = lambda found: found[0].replace("cosf(", "sinf(")
path.write_text(re.sub(r"(?s)_{direction}\\(.*?\\n}}", spoil, path.read_text()))
os.execv({str(cuda_home / "bin/nvcc")!r}, [{str(cuda_home / "bin/nvcc")!r}, *sys.argv[1:]])
""")
    compiler.chmod(0o755)
    arguments = ["-n", 12, "-c", "math", "-d", "cuda", "--verify", "-o", tmp_path / "out"]
    result = crosswarp("corpus", *arguments, env={"CUDA_HOME": tmp_path})
    assert result.returncode == 1
    assert f"its {direction} kernel" in result.stderr
    assert witness in result.stderr
    assert not records(tmp_path / "out")


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_every_way_of_running_gives_the_same_records(tmp_path, form):
    arguments = ["-n", "3000", "-d", "cuda", "-s", "3", "--format", form]
    make(tmp_path / "one", *arguments)
    wanted = contents(tmp_path / "one")

    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 2]
    result = run(*mpirun, PROGRAM, "corpus", *arguments, "-o", tmp_path / "ranks")
    assert result.returncode == 0, result.stderr
    assert contents(tmp_path / "ranks") == wanted

    make(tmp_path / "shares", *arguments, "--shard", "0/2")
    assert 1200 < len(records(tmp_path / "shares")) < 1800
    make(tmp_path / "shares", *arguments, env={"SLURM_PROCID": 1, "SLURM_STEP_NUM_TASKS": 2})
    assert contents(tmp_path / "shares") == wanted


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_a_killed_run_resumes(tmp_path, form):
    arguments = ["-n", "10000", "-d", "cpu", "--format", form]
    killed = tmp_path / "killed"
    with subprocess.Popen(
        [PROGRAM, "corpus", *arguments, "-o", killed], process_group=0
    ) as process:
        while process.poll() is None and not any(killed.glob(f"*.{form}")):
            time.sleep(0.002)
        os.killpg(process.pid, signal.SIGKILL)
    assert 0 < len(records(killed)) < 10000
    make(killed, *arguments)
    make(tmp_path / "whole", *arguments)
    assert contents(killed) == contents(tmp_path / "whole")


def test_other_arguments_do_not_mix_into_a_folder(tmp_path):
    make(tmp_path, "-n", 3, "-d", "cpu")
    before = contents(tmp_path)
    assert crosswarp("corpus", "-n", 3, "-d", "cuda", "-o", tmp_path).returncode == 2
    assert contents(tmp_path) == before
    make(tmp_path, "-n", 5, "-d", "cpu")
    assert len(records(tmp_path)) == 5


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_a_failed_write_leaves_no_partial_record(tmp_path, form):
    arguments = ["corpus", "-n", 200, "-d", "cuda", "--format", form, "-o", tmp_path]
    result = run("prlimit", "--fsize=4096", PROGRAM, *arguments)
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert len(records(tmp_path)) == len(contents(tmp_path)) - 1 < 200


def test_a_folder_that_cannot_be_made_is_named():
    result = crosswarp("corpus", "-n", 1, "-d", "cpu", "-o", "/dev/null/pairs")
    assert result.returncode == 1
    assert "/dev/null" in result.stderr


def test_warp_can_write_the_code(tmp_path, many):
    make(
        tmp_path / "out",
        "-n",
        12,
        "-d",
        "cuda",
        "--codegen",
        "warp",
        env={"WARP_CACHE_PATH": tmp_path},
    )
    for theirs, ours in zip(records(tmp_path / "out"), records(many)[:12], strict=True):
        name = ours["metadata"]["kernel_name"]
        assert theirs["python_source"] == ours["python_source"]
        assert theirs["metadata"]["codegen"] == "warp"
        assert f"{name}_cuda_kernel_forward(" in theirs["cpp_forward"]
        assert f"{name}_cuda_kernel_backward(" in theirs["cpp_backward"]
        assert "wp::launch_bounds_t" in theirs["cpp_forward"]


def test_missing_warp_is_explained(tmp_path):
    (tmp_path / "warp.py").write_text("raise ImportError")
    arguments = ["-n", 1, "-d", "cpu", "--codegen", "warp", "-o", tmp_path / "out"]
    result = crosswarp("corpus", *arguments, env={"PYTHONPATH": tmp_path})
    assert result.returncode == 1
    assert "pip install warp-lang==" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("-d cpu", "-n must"),
        ("-n -1 -d cpu", "-n must"),
        ("-n 1", "-d must"),
        ("-n 1 -d vm", "cpu or cuda"),
        ("-n 1 -d cpu -c math sums", "'sums'"),
        ("-n 1 -d cpu -s x", "-s takes"),
        ("-n 1 -d cpu --shard 2/2", "--shard takes"),
        ("-n 1 -d cpu --format csv", "json or jsonl"),
        ("-n 1 -d cpu --verify --codegen warp", "cannot run Warp's code"),
    ],
)
def test_misuse(tmp_path, arguments, words):
    result = crosswarp("corpus", *arguments.split(), "-o", tmp_path / "out")
    assert result.returncode == 2
    assert words in result.stderr
    assert not (tmp_path / "out").exists()

"""`crosswarp inspect` and `crosswarp translate`, which take the same inputs."""

import json
import random

import pytest
from cli_inputs import (
    HALF_GOOD_PTX,
    PROBE,
    PTX_HEADER,
    assert_fails,
    assert_prints,
    probe_for_nvidia,
    probe_object,
    probe_without_ptx,
)

from support import DEVICES, run, run_nvcc

FORMS = {
    "source": lambda: PROBE,
    "ptx": lambda: run_nvcc(PROBE, "-ptx", "-arch=sm_80", suffix=".ptx"),
    "fatbin": lambda: run_nvcc(PROBE, "-fatbin", "-arch=sm_80", suffix=".fatbin"),
    "object": probe_object,
    "program": lambda: probe_for_nvidia("-Xlinker", "-s"),
}

# From the declarations in probe.cu, by C++'s layout rules.
PROBE_REPORT = {
    "kernels": [
        {
            "name": "_Z5weighPis4Pair",
            "demangled": "weigh(int*, short, Pair)",
            "module": 0,
            "architecture": 80,
            "parameters": [
                {"offset": 0, "size": 8, "alignment": 8},
                {"offset": 8, "size": 2, "alignment": 2},
                {"offset": 16, "size": 16, "alignment": 8},
            ],
            "parameter_size": 32,
            "shared_size": 96,
            "targets": {name: {"supported": True} for name in (*DEVICES, "webgpu", "hip", "cuda")},
        }
    ],
    "variables": [
        {
            "name": "weights",
            "demangled": "weights",
            "module": 0,
            "space": "constant",
            "size": 12,
            "alignment": 4,
        }
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_report(crosswarp, form):
    result = crosswarp("inspect", "--json", FORMS[form]())
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout) == PROBE_REPORT


def test_the_text_report(crosswarp):
    lines = [
        "kernel weigh(int*, short, Pair)",
        "  symbol        _Z5weighPis4Pair",
        "  built for     sm_80",
        "  parameter 0   8 bytes at offset 0",
        "  parameter 1   2 bytes at offset 8",
        "  parameter 2   16 bytes at offset 16",
        "  shared        96 bytes",
        "  on cpu        yes",
        "  on vm         yes",
        "  on webgpu     yes",
        "  on hip        yes",
        "  on cuda       yes",
        "",
        "constant weights: 12 bytes",
        "",
        "1 kernel, 1 variable",
    ]
    assert_prints(crosswarp("inspect", probe_object()), "\n".join(lines) + "\n")


def test_a_kernel_that_cannot_run_says_why(crosswarp):
    result = crosswarp("inspect", "/dev/stdin", "--json", input=HALF_GOOD_PTX)
    good, bad = json.loads(result.stdout)["kernels"]
    assert (good["shared_size"], bad["shared_size"]) == (0, None)
    for device in DEVICES:
        assert good["targets"][device] == {"supported": True}
        assert bad["targets"][device]["supported"] is False
        assert bad["targets"][device]["reason"].startswith("line 6: ")
        assert "frobnicate" in bad["targets"][device]["reason"]


@pytest.mark.parametrize("form", ["source", "fatbin", "program"])
def test_translated_ptx_assembles_and_lowers_alike(crosswarp, cuda_home, tmp_path, form):
    ptx = tmp_path / "out.ptx"
    assert_prints(crosswarp("translate", "--to", "ptx", FORMS[form](), "-o", ptx), "")
    assert_prints(run(cuda_home / "bin/ptxas", "-arch=sm_80", ptx, "-o", tmp_path / "cubin"), "")
    expected = crosswarp("translate", "--to=ir", FORMS["ptx"]()).stdout
    assert "_Z5weighPis4Pair" in expected
    assert_prints(crosswarp("translate", "--to=ir", ptx), expected)


def test_arch_reaches_the_compiler(crosswarp):
    ptx = crosswarp("translate", "--to=ptx", "--arch=sm_86", PROBE).stdout
    report = json.loads(crosswarp("inspect", "--json", "/dev/stdin", input=ptx).stdout)
    assert report["kernels"][0]["architecture"] == 86


def test_a_failed_translation_is_located_and_writes_nothing(crosswarp, tmp_path):
    (tmp_path / "in.ptx").write_text(HALF_GOOD_PTX)
    (tmp_path / "old").write_text("kept")
    for output in ("old", "new", "-"):
        result = crosswarp("translate", "--to=ir", "in.ptx", "-o", output, cwd=tmp_path)
        assert_fails(result, 1, "in.ptx:6:3: error: ", "frobnicate.u32;")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.ptx", "old"]
    assert (tmp_path / "old").read_text() == "kept"


def test_the_input_is_never_replaced(crosswarp, tmp_path):
    (tmp_path / "in.ptx").write_text(PTX_HEADER)
    result = crosswarp("translate", "--to=ir", "in.ptx", "-o", "./in.ptx", cwd=tmp_path)
    assert_fails(result, 2, "would replace the input")


@pytest.mark.parametrize("command", [["inspect"], ["translate", "--to=ptx"]], ids=lambda c: c[0])
def test_a_file_with_nothing_to_show_says_why(crosswarp, tmp_path, command):
    assert_fails(crosswarp(*command, probe_without_ptx()), 1, "PTX", "compute_")
    assert_fails(crosswarp(*command, "/bin/sh"), 1, "no CUDA device code")
    assert_fails(crosswarp(*command, "/dev/stdin", input=""), 1, "error: ")
    assert_fails(crosswarp(*command, "/dev/stdin", input="Dear reader,\n"), 1, "error: ")
    assert_fails(crosswarp(*command, "/dev/stdin", input="!<arch>\n"), 1, "static library")
    assert_fails(crosswarp(*command, tmp_path), 1, "Is a directory")


@pytest.mark.parametrize("form", ["ptx", "fatbin", "object"])
def test_damage_gives_a_report_or_an_error(crosswarp, form):
    whole = FORMS[form]().read_bytes()
    generator = random.Random(1)
    for _ in range(40):
        damaged = bytearray(whole)
        for _ in range(generator.randint(1, 20)):
            damaged[generator.randrange(len(damaged))] = generator.randrange(256)
        result = crosswarp("inspect", "--json", "/dev/stdin", input=bytes(damaged), text=False)
        if result.returncode == 0:
            assert set(json.loads(result.stdout)) == {"kernels", "variables"}
        else:
            assert (result.returncode, result.stdout) == (1, b"") and b"error: " in result.stderr

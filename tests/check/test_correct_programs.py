"""Correct programs give no finding. `./dev test check` runs the long ones too."""

import json
from pathlib import Path

import pytest

from support import ROOT, build_cuda, crosswarp
from support.cases import each_case

QUICK = {
    "algorithms",
    "atomics",
    "barriers",
    "groups",
    "library_atomics",
    "matrices",
    "pipelines",
    "progress",
}
# These go wrong on purpose.
FAULTY = ("faults-", "deadlock-", "textures-a_surface_traps")


def findings_of(*arguments):
    result = crosswarp("check", "--json", *arguments, timeout=900)
    report = json.loads(result.stdout)
    assert report["exit_status"] == 0, result.stderr
    return {finding["check"] for finding in report["findings"]}, result.stderr


@pytest.mark.parametrize("example", ["vector_add.cu", "render.cu"])
def test_example(example, tmp_path):
    arguments = [tmp_path / "picture.png", 32, 2] if example == "render.cu" else []
    found, text = findings_of("-lpng", ROOT / "examples" / example, *arguments)
    assert not found, text


@pytest.mark.check_full
def test_thrust_and_cub():
    found, text = findings_of(Path(__file__).with_name("algorithms.cu"))
    assert not found, text


def marked_cases():
    for case in each_case():
        source, flags, _ = case.values
        marks = [] if source.stem in QUICK and not flags else [pytest.mark.check_full]
        if not case.id.startswith(FAULTY):
            yield pytest.param(*case.values, id=case.id, marks=marks)


@pytest.mark.parametrize(("source", "flags", "name"), list(marked_cases()))
def test_self_checking_program(source, flags, name):
    found, text = findings_of("--skip", "leak", build_cuda(source, *flags), name)
    assert not found, text

"""Correct programs give no finding. `./dev test check` runs the long ones too."""

import json
from pathlib import Path

import pytest

from support import ROOT, build_cuda, crosswarp
from support.cases import each_case

QUICK = {"algorithms", "atomics", "barriers", "groups", "matrices", "pipelines", "progress"}
# What the self-checking programs do on purpose, by the start of the case's label.
DELIBERATE = {
}


def findings_of(*arguments):
    result = crosswarp("check", "--json", *arguments, timeout=900)
    report = json.loads(result.stdout)
    assert report["exit_status"] == 0, result.stderr
    return {finding["check"] for finding in report["findings"]}, result.stderr


def test_examples(tmp_path):
    for arguments in (
        [ROOT / "examples/vector_add.cu"],
    ):
        found, text = findings_of(*arguments)
        assert not found, text


@pytest.mark.check_full
def test_thrust_and_cub():
    found, text = findings_of(Path(__file__).with_name("algorithms.cu"))
    assert not found, text


def marked_cases():
    for case in each_case():
        source, flags, _ = case.values
        marks = [] if source.stem in QUICK and not flags else [pytest.mark.check_full]
        yield pytest.param(*case.values, case.id, id=case.id, marks=marks)


@pytest.mark.parametrize(("source", "flags", "name", "label"), list(marked_cases()))
def test_self_checking_program(source, flags, name, label):
    found, text = findings_of("--skip", "leak", build_cuda(source, *flags), name)
    assert found == DELIBERATE.get(label, set()), text

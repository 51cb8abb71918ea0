"""Each planted bug is found at its lines, and its corrected twin is clean. See bugs/planted.cuh."""

import json
import re
from pathlib import Path

import pytest

from support import crosswarp

FILES = sorted(Path(__file__).with_name("bugs").glob("*.cu"))


def cases_in(path):
    """Yields a name, a check and lines. The cases under one comment share them."""
    sections = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.startswith("// finds "):
            sections.append(([], line.split()[-1], set()))
        elif line.endswith("// here"):
            sections[-1][2].add(number)
        elif match := re.match(r"CASE\((\w+)\)", line):
            sections[-1][0].append(match[1])
    return [(name, check, lines) for names, check, lines in sections for name in names]


def lines_of(finding):
    places = [finding["place"], finding.get("other"), finding.get("allocation", {}).get("freed")]
    return {place["line"] for place in places if place and "line" in place}


def test_there_are_enough():
    assert sum(len(cases_in(path)) for path in FILES) >= 40


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_bugs_and_twins(path, tmp_path):
    program = tmp_path / "program"
    built = crosswarp("cc", "-std=c++17", "-lineinfo", "-g", path, "-o", program)
    assert built.returncode == 0, built.stderr
    wrong = []
    for name, check, lines in cases_in(path):
        twin = crosswarp("check", program, f"{name} corrected")
        if twin.returncode or "no findings" not in twin.stderr:
            wrong.append(f"{name} is not clean:\n{twin.stderr}")
        result = crosswarp("check", "--json", program, f"{name} planted")
        findings = json.loads(result.stdout)["findings"]
        if (
            result.returncode != 1
            or {finding["check"] for finding in findings} != {check}
            or not lines <= set().union(*map(lines_of, findings))
            or not all(lines & lines_of(finding) for finding in findings)
        ):
            wrong.append(f"{name} should give {check} at {lines}:\n{result.stderr}")
    assert not wrong, "\n".join(wrong)

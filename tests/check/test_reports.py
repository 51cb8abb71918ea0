"""What `crosswarp check` says, in each form, and how it is told what to look for."""

import json
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from support import build_cuda, crosswarp

SOURCE = Path(__file__).with_name("sample.cu")


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(comment))


@pytest.fixture(scope="module")
def program():
    return build_cuda(SOURCE, "-lineinfo", "-g")


def check(*arguments, **options):
    return crosswarp("check", *arguments, input="k", cwd=SOURCE.parent, **options)


def checks_in(result):
    return [finding["check"] for finding in json.loads(result.stdout)["findings"]]


def test_text(program):
    result = check(program)
    assert (result.returncode, result.stdout) == (1, "got k\n")
    assert result.stderr.splitlines()[:5] == [
        f"sample.cu:{line_of('too far')}: error: out-of-bounds write of 4 bytes in global memory "
        "(6 times) [out-of-bounds]",
        "    x[threadIdx.x] = threadIdx.x; // too far",
        "  by thread (10,0,0) of block (0,0,0) in fill(int*)",
        f"sample.cu:{line_of('the allocation')}: note: the address is 0 bytes past the end of "
        "a device allocation of 40 bytes, made here",
        "    cudaMalloc(&x, 40); // the allocation",
    ]
    assert result.stderr.endswith("crosswarp: 2 findings, and 1 suppressed\n")


def test_json(program):
    result = check("--json", program)
    assert "got k" in result.stderr
    report = json.loads(result.stdout)
    overrun, race = report["findings"]
    assert (report["suppressed"], report["exit_status"]) == (1, 7)
    assert (overrun["count"], overrun["size"]) == (6, 4)
    assert overrun["allocation"] | {"allocated": None} == {
        "kind": "device allocation",
        "size": 40,
        "offset": 40,
        "distance": 0,
        "allocated": None,
    }
    assert race["place"]["kernel"] == "void tally::add<3>(int*)"
    assert (race["place"]["block"], race["other"]["block"]) == ([1, 0, 0], [0, 0, 0])
    assert race["other"]["line"] == line_of("a race")


def test_sarif_for_a_file_as_people_save_it(tmp_path):
    source = tmp_path / "café au lait" / "é x.cu"
    source.parent.mkdir()
    text = SOURCE.read_bytes().replace(b"too far", b"trop \xe9loign\xe9 \xe2\x80\x94")
    source.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    result = crosswarp("check", "--sarif", "-o", "out.sarif", source, input="k", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "got k\n"), result.stderr
    (run,) = json.loads((tmp_path / "out.sarif").read_bytes())["runs"]
    rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert {each["ruleId"] for each in run["results"]} == {"out-of-bounds", "race"} < rules
    for kind, comment in (("locations", "too far"), ("relatedLocations", "the allocation")):
        place = run["results"][0][kind][0]["physicalLocation"]
        assert unquote(place["artifactLocation"]["uri"]) == str(source.relative_to(tmp_path))
        assert place["region"]["startLine"] == line_of(comment)
    snippet = run["results"][0]["locations"][0]["physicalLocation"]["region"]["snippet"]
    assert snippet["text"].endswith("// trop ?loign? \u2014")


@pytest.mark.parametrize(
    ("options", "checks"),
    [
        (["--only", "race"], ["race"]),
        (["--skip=race,leak"], ["out-of-bounds"]),
        (["--only", "all", "--skip", "out-of-bounds"], ["race", "same-value-race"]),
        (["--only", "same-value-race"], ["same-value-race"]),
    ],
)
def test_choice_of_checks(program, options, checks):
    assert checks_in(check("--json", *options, program)) == checks


def test_with_no_finding_the_status_is_the_programs(program):
    assert check("--only", "leak", program).returncode == 7


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("race: add", ["out-of-bounds"]),
        ("race:tally::*", ["out-of-bounds"]),
        ("race:ad", ["out-of-bounds", "race"]),
        ("leak:fill", ["out-of-bounds", "race"]),
        (f"all:sample.cu:{line_of('too far')}", ["race"]),
        ("all:*.cu", []),
    ],
)
def test_suppression_file(program, tmp_path, rule, left):
    (tmp_path / "rules").write_text(f"\ufeff# why\r\n\r\n{rule}\r\n")
    assert checks_in(check("--json", "--suppress", tmp_path / "rules", program)) == left


def test_findings_outlive_the_program(program):
    result = check("--json", program, "die")
    assert checks_in(result) == ["out-of-bounds", "race"]
    assert json.loads(result.stdout)["exit_status"] == 128 + 9


def test_processes_under_a_script_are_folded(program):
    result = check("--json", "sh", "-c", '"$0"; "$0"', program)
    assert json.loads(result.stdout)["findings"][0]["count"] == 12


def test_without_lines_it_says_how_to_get_them():
    result = check(build_cuda(SOURCE))
    assert result.returncode == 1
    assert "build the program with -lineinfo -g" in result.stderr


def test_mistakes(program, tmp_path):
    (tmp_path / "rules").write_text("race:a\nraces:b\n")
    copy = shutil.copy(SOURCE, tmp_path)
    for arguments, complaint in [
        (["--only", "races", program], "no check 'races'"),
        (["--skip", "all", program], "no check to run"),
        (["--json", "--sarif", program], "choose one"),
        (["--suppress", tmp_path / "rules", program], "rules:2: error: there is no check 'races'"),
        (["-o", tmp_path / "absent/report", program], "cannot write"),
        (["-o", copy, copy], "cannot take the place"),
    ]:
        result = check(*arguments)
        assert result.returncode and complaint in result.stderr and not result.stdout
    assert "never started the CUDA runtime" in check("true").stderr

"""Runs the manual's commands, and follows its links."""

import re
import shlex
import shutil

import pytest

from support import ROOT, crosswarp

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The reader's own files, for which an example stands in.
SOURCES = ["vector_add.cu", "scale.cu", "matmul.cu", "saxpy.cu", "program.cu", "kernels/add.cu"]
PROGRAMS = ["./tests", "./program"]
# These need a whole project. test_builds.py and the demo run their like.
PROJECTS = re.compile(r"run (make|cmake|ctest)|render\.cu")


def commands_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    lines = [line for block in blocks for line in block.splitlines()]
    ours = [line for line in lines if line.startswith("crosswarp ") and not PROJECTS.search(line)]
    return [shlex.split(line, comments=True)[1:] for line in ours]


@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda page: page.stem)
def test_commands(page, tmp_path, build_cuda):
    example = ROOT / "examples/vector_add.cu"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for folder in ("kernels", "src"):
        (tmp_path / folder).mkdir()
    commands = commands_of(page)
    outputs = {words[-1] for words in commands if "-o" in words}
    for name in SOURCES:
        if name.partition("/")[0] not in outputs:
            shutil.copy(example, tmp_path / name)
    for name in PROGRAMS:
        shutil.copy(build_cuda(example), tmp_path / name)
    for words in commands:
        result = crosswarp(*words, cwd=tmp_path, timeout=200)
        assert result.returncode == 0, (words, result.stderr)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), (path, anchor)

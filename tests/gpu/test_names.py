"""Every counterpart in the translator's tables exists."""

import re

import support
from gpu.tools import clang_hip, translate

TABLES = support.ROOT / "src/source/hip/names"


def entries(*tables):
    text = "".join((TABLES / f"{name}.txt").read_text() for name in tables)
    return [
        word.split("=")[0]
        for word in re.sub(r"#.*|\[\w+\]", "", text).split()
        if not word.endswith("=")
    ]


def test_each_name_and_header_translates_to_one_that_exists(tmp_path):
    names = entries("runtime", "driver", "blas", "random", "device")
    includes = "".join(f"#include <{header}>\n" for header in entries("headers"))
    (tmp_path / "all.cu").write_text(
        includes + "#if 0\n" + "".join(f"{name};\n" for name in names) + "#endif\n"
    )
    translate("hip", tmp_path / "all.cu", "-o", tmp_path / "out")
    text = (tmp_path / "out/all.hip").read_text()
    counterparts = re.findall(r"(?m)^(\w+);$", text)
    assert len(counterparts) == len(names) and not set(counterparts) & set(names)

    # A using-declaration takes a name of any kind.
    uses = "".join(
        f"#ifndef {name}\nnamespace n{i} {{ using ::{name}; }}\n#endif\n"
        for i, name in enumerate(counterparts)
    )
    (tmp_path / "out/all.hip").write_text(text + uses)
    clang_hip(
        "-fsyntax-only",
        "--cuda-device-only",
        "--offload-arch=gfx90a",
        "-ferror-limit=0",
        "-w",
        tmp_path / "out/all.hip",
    )

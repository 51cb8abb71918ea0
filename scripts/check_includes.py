"""Fails if a file of src/ includes one from a folder that CMakeLists.txt lists after its own."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def backward_includes(root: Path) -> Iterator[str]:
    order = re.findall(r"foreach\(folder ([^)]*)\)", (root / "CMakeLists.txt").read_text())[
        0
    ].split()
    for path in sorted((root / "src").rglob("*.[ch]")):
        own = path.relative_to(root).parts[1]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            included = re.match(r'#\s*include "(?:\.\./)*(\w+)/', line)
            if included and included[1] in order[order.index(own) + 1 :]:
                yield f"{path}:{number}: error: {own} may not use {included[1]}, which builds on it"


if __name__ == "__main__":
    sys.exit("\n".join(backward_includes(Path.cwd())) or None)

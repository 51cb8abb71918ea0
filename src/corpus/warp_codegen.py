"""Asks Warp for the code of some kernels. warp.c runs this, with the device as its argument.

The sources come on stdin, each ended by a NUL. Each one's forward and backward code leave likewise.
"""

import linecache
import os
import re
import sys
import types

VERSION = "1.17.0"
DEFINITION = re.compile(r"^(?:static|struct|void|extern \"C\" __global__) .*?^};?\n", re.M | re.S)


def split(code: str, name: str) -> tuple[str, str]:
    """Leaves out Warp's preamble and entry points, and the hash that it puts in the name."""
    parts = DEFINITION.findall(re.sub(rf"{name}_[0-9a-f]{{8}}", name, code))
    heads = [(part, part.partition("(")[0]) for part in parts]
    forward = [
        part for part, head in heads if " adj_" not in head and not head.endswith("_backward")
    ]
    backward = [part for part, head in heads if not head.endswith("_forward")]
    return "\n".join(forward), "\n".join(backward)


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        import warp
    except ImportError:
        sys.exit(f"--codegen warp needs Warp: {sys.executable} -m pip install warp-lang=={VERSION}")
    if warp.__version__ != VERSION:
        sys.exit(f"--codegen warp needs warp-lang=={VERSION}, and this is {warp.__version__}")
    from warp._src.context import ModuleBuilder

    warp.init()
    for number, source in enumerate(sys.stdin.read().split("\0")[:-1]):
        module = sys.modules[f"pair{number}"] = types.ModuleType(f"pair{number}")
        module.__file__ = path = f"<pair{number}>"
        linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
        exec(compile(source, path, "exec"), vars(module))
        (kernel,) = (value for value in vars(module).values() if isinstance(value, warp.Kernel))
        options = kernel.module.resolve_options(warp.config) | {"output_arch": None}
        code = ModuleBuilder(kernel.module, options).codegen(sys.argv[1])
        for text in split(code, kernel.key):
            answers.write(text + "\0")
    answers.close()


main()

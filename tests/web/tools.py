"""Runs programs on the two targets, and scripts in Node."""

import json

import support

FOLDER = support.ROOT / "tests/web"
TARGETS = ("webgpu", "wasm")


def settings(target, exact_floats):
    """With the runtime of device/, every device is WebAssembly."""
    first = support.BUILD_DIR / ("wasm-device" if target == "wasm" else "lib")
    return {
        "CROSSWARP_EXACT_FLOATS": int(exact_floats),
        "LD_LIBRARY_PATH": f"{first}:{support.LIBRARY_DIR}",
    }


def node(script, *arguments, **options):
    result = support.run("node", FOLDER / script, *arguments, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def translate(target, source, folder, *flags, status=0, **options):
    """Returns the manifest."""
    result = support.crosswarp("translate", "--to", target, *flags, source, "-o", folder, **options)
    assert result.returncode == status, result.stderr
    return json.loads((folder / "kernels.json").read_text())

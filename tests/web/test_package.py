"""The JavaScript package: in Node, from npm, and under the example page in Chromium."""

import os
import shutil
import subprocess

import numpy as np
import pytest

import support
from web.tools import FOLDER, TARGETS, node, translate

EXAMPLE = support.ROOT / "examples/web"
NODE_TOOLS = support.DEPS_DIR / "node/node_modules/.bin"


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels é #1")
    translate("web", FOLDER / "programs/kernels.cu", folder, "--block=64")
    return folder


@pytest.mark.parametrize("backend", TARGETS)
def test_in_node(kernels, backend):
    node("package.test.mjs", kernels, backend)


def test_it_installs_from_npm_with_its_types(kernels, tmp_path):
    def npm(*arguments):
        result = support.run(
            "npm", "--offline", "--cache", tmp_path / "cache", *arguments, cwd=tmp_path
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    (tmp_path / "package.json").write_text('{"type": "module"}')
    npm("install", "./" + npm("pack", "--silent", support.ROOT / "bindings/js"))
    shutil.copytree(
        kernels, tmp_path / "kernels", ignore=shutil.ignore_patterns("crosswarp", "*.js")
    )
    (tmp_path / "main.ts").write_text("""
        import { open } from "crosswarp";
        const device = await open();
        const module = await device.load("kernels/kernels.json");
        const x = await device.allocate(Float32Array.of(1, 2, 3));
        await module.launch("saxpy", { grid: 3, block: 1 }, 3, 10, x, x);
        console.log((await x.read(new Float32Array(3))).join());
        // @ts-expect-error: a string is no argument
        () => module.launch("saxpy", { grid: 1, block: 1 }, "3");
    """)
    flags = ["--strict", "--module", "nodenext", "--target", "es2022"]
    compilation = support.run(NODE_TOOLS / "tsc", *flags, "main.ts", cwd=tmp_path)
    assert compilation.returncode == 0, compilation.stdout
    result = support.run("node", "main.js", cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("11,22,33\n", "")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    translate("web", EXAMPLE / "spheres.cu", folder / "web", "--block=16,16")
    with subprocess.Popen(
        ["node", EXAMPLE / "serve.mjs", folder, "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield server.stdout.readline().strip()
        server.kill()


@pytest.mark.parametrize("isolation", ["isolated", "plain"])
def test_the_page_draws_what_the_program_does(page, isolation, tmp_path):
    frame = support.run_program(support.build_cuda(EXAMPLE / "spheres.cu"), 1.5, text=False).stdout
    expected = np.frombuffer(frame.removeprefix(b"P6 640 360 255\n"), np.uint8).reshape(-1, 3)
    assert len(np.unique(expected, axis=0)) > 5000

    lines = node("browser.mjs", f"{page}?time=1.5", isolation, tmp_path).splitlines()
    has_threads = isolation == "isolated" and os.cpu_count() > 1
    assert ("1 thread" not in lines[1].split(", ")[1][:8]) == has_threads
    for name in ("WebGPU", "WebAssembly"):
        found = np.fromfile(tmp_path / f"{name}.rgba", np.uint8).reshape(-1, 4)
        # A ray that grazes an edge may fall on either side of it.
        assert (abs(found[:, :3].astype(int) - expected) > 1).any(axis=1).mean() < 0.002, name
        assert (found[:, 3] == 255).all()

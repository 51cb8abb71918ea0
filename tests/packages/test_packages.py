"""The .deb, the wheel and a git URL, each from a clone of the last commit that is then gone."""

import shutil
import sys

import pytest

from support import DEPS_DIR, ROOT, run, succeed

pytestmark = pytest.mark.packages
ALONE = {"LD_LIBRARY_PATH": None, "PYTHONPATH": None, "CUDA_HOME": None, "PATH": "/usr/bin:/bin"}


def make_package(folder, kind):
    clone = folder / "clone"
    succeed("git", "clone", ROOT, clone)
    (clone / ".deps").symlink_to(DEPS_DIR)
    succeed(clone / "dev", "package", kind, timeout=800)
    [made] = (clone / "build/packages").glob(f"*.{'whl' if kind == 'wheel' else kind}")
    package = shutil.copy(made, folder)
    shutil.rmtree(clone)
    return package


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_pip(tmp_path, origin):
    package = make_package(tmp_path, "wheel") if origin == "wheel" else f"git+file://{ROOT}"
    succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    tools = tmp_path / "venv/bin"
    succeed(tools / "pip", "install", package, env=ALONE, timeout=800)
    source = shutil.copy(ROOT / "examples/vector_add.cu", tmp_path)
    assert "100000 of 100000" in succeed(tools / "crosswarp", "run", source, env=ALONE)
    assert "compiles with Crosswarp's headers" in succeed(tools / "crosswarp", "doctor", env=ALONE)
    script = "import crosswarp._native as native; print(native.program())"
    assert str(tmp_path) in succeed(tools / "python", "-c", script, env=ALONE, cwd=tmp_path)


def test_deb_in_a_minimal_root(tmp_path):
    """mmdebstrap takes this machine's package sources, and installs only what the .deb asks for."""
    package = make_package(tmp_path, "deb")
    example = "/usr/share/doc/crosswarp/examples/vector_add.cu"
    sources = succeed(
        "apt-get",
        "indextargets",
        "--format",
        "deb $(REPO_URI) $(RELEASE) main",
        "Identifier: Packages",
    )
    hook = f'chroot "$1" env -i PATH=/usr/bin crosswarp run {example}'
    options = [
        "--variant=essential",
        "--format=null",
        f"--include={package}",
        f"--customize-hook={hook}",
    ]
    options += ["--hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount"]
    mirrors = sorted({line for line in sources.splitlines() if " bookworm" in line})
    result = run("mmdebstrap", *options, "bookworm", "-", *mirrors, timeout=800)
    assert result.returncode == 0 and "100000 of 100000" in result.stderr, result.stderr

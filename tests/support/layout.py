"""Where things are."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD_DIR = ROOT / "build"
LIBRARY_DIR = BUILD_DIR / "lib"
DEPS_DIR = ROOT / ".deps"
DEVICES = ("vm", "cpu")


def find_cuda_home() -> Path:
    """The toolkit's folder, looked for in the same order as `crosswarp` looks."""
    homes = [os.environ.get("CUDA_HOME"), DEPS_DIR / "cuda"]
    candidates = [Path(home, "bin/nvcc") for home in homes if home]
    for candidate in [*candidates, Path("nvcc")]:
        if nvcc := shutil.which(candidate):
            return Path(nvcc).resolve().parents[1]
    raise FileNotFoundError('there is no nvcc; run: eval "$(./dev env)"')

"""The `crosswarp` command of a wheel."""

import os
import sys

from crosswarp._native import BUNDLED


def main() -> None:
    if not BUNDLED.exists():
        sys.exit("crosswarp: error: this package holds no program; run the one on PATH")
    os.execv(BUNDLED, ["crosswarp", *sys.argv[1:]])


if __name__ == "__main__":
    main()

"""Translates to Rust, and runs rustc and cargo."""

import functools

import support
from support import succeed

FOLDER = support.ROOT / "tests/rust"
CRATE = support.ROOT / "bindings/rust"
PRODUCTS = support.BUILD_DIR / "rust"


@functools.cache
def rust_libraries():
    return succeed("rustc", "--print", "target-libdir").strip()


def settings(source=None, insists=False):
    """With the runtime of device/, every device is Rust. rust.c explains the variables."""
    folders = [support.BUILD_DIR / "rust-device", support.LIBRARY_DIR, rust_libraries()]
    return {
        "LD_LIBRARY_PATH": ":".join(map(str, folders)),
        "RUST_SOURCE": source,
        "RUST_INSISTS": 1 if insists else None,
    }


def translate(source, *flags, status=0, **options):
    result = support.crosswarp("translate", "--to", "rust", *flags, source, **options)
    assert result.returncode == status, result.stderr
    return result


def rustc(source, *flags, **options):
    """Any warning is an error."""
    crate = [
        f"--extern=crosswarp={PRODUCTS}/release/libcrosswarp.rlib",
        f"-L{PRODUCTS}/release/deps",
    ]
    succeed("rustc", "--edition=2024", "-Dwarnings", *crate, *flags, source, **options)


def cargo(*arguments, cwd=CRATE, env=None):
    return succeed("cargo", "--quiet", *arguments, cwd=cwd, env=env)

"""Runs programs under a time limit, so that a hang is a failure."""

import contextlib
import os
import shlex
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest

from support.layout import BUILD_DIR, LIBRARY_DIR

TIME_LIMIT = 300

Result = subprocess.CompletedProcess[Any]
Changes = Mapping[str, object]


def run(
    *command: object,
    env: Changes | None = None,
    cwd: Path | None = None,
    input: str | bytes | None = None,
    text: bool = True,
    timeout: float = TIME_LIMIT,
) -> Result:
    """Captures the output. `env` changes the environment, and None there removes a variable."""
    arguments = [str(word) for word in command]
    environment = {**os.environ, **(env or {})}
    with subprocess.Popen(
        arguments,
        env={name: str(value) for name, value in environment.items() if value is not None},
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="backslashreplace" if text else None,
        process_group=0,
    ) as process:
        try:
            stdout, stderr = process.communicate(input, timeout)
        except BaseException as error:
            # The whole group, or a compiler that the program started would outlive it.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            pytest.fail(f"{shlex.join(arguments)} ran past {timeout} s; stderr: {error.stderr!r}")
    return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


def run_program(
    path: Path,
    *arguments: object,
    device: str | None = None,
    env: Changes | None = None,
    **options: Any,
) -> Result:
    """Runs a program that is linked to libptxrt. The options are those of run()."""
    changes = {"CROSSWARP_DEVICE": device, "LD_LIBRARY_PATH": LIBRARY_DIR, **(env or {})}
    return run(path, *arguments, env=changes, **options)


def crosswarp(*arguments: object, env: Changes | None = None, **options: Any) -> Result:
    """Runs the command, which must find our libraries without help."""
    changes = {"CROSSWARP_DEVICE": None, "LD_LIBRARY_PATH": None, **(env or {})}
    return run(BUILD_DIR / "bin/crosswarp", *arguments, env=changes, **options)


def succeed(*command: object, **options: Any) -> Any:
    """Gives the output of a command that must not fail."""
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout

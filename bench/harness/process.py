"""Running the tools that prepare and read a measurement."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path | int]


class Failure(Exception):
    """A benchmark cannot give a true figure."""


def progress(message: str) -> None:
    print(f"[{message}]", file=sys.stderr, flush=True)


def execute(
    command: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs to a successful end, free of the caller's profiler settings."""
    words = [str(word) for word in command]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GMON", "LD_PRELOAD", "CPUPROFILE"))
    }
    try:
        result = subprocess.run(
            words,
            cwd=cwd,
            env={**inherited, "LC_ALL": "C", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        raise Failure(f"cannot run {words[0]}: {error.strerror}") from error
    if result.returncode != 0:
        last_words = (result.stderr or result.stdout)[-2000:].decode(errors="replace")
        raise Failure(f"`{shlex.join(words)}` ended with status {result.returncode}\n{last_words}")
    return result


def output_of(*command: str | Path | int, cwd: Path | None = None) -> str:
    return execute(command, cwd).stdout.decode(errors="replace")

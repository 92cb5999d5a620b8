"""What the benchmark scripts share: where things are, and how a command is timed."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / "build" / "bin"
MOLWEAVE = BIN / "molweave"
THREADS = 2

Command = Sequence[object]


def shared(name: str) -> Path:
    """A file in the folder of public data and peers."""
    folder = os.environ.get("MOLWEAVE_SHARED")
    if not folder:
        print("skipped: MOLWEAVE_SHARED is not set", file=sys.stderr)
        sys.exit(0)
    return Path(folder).resolve() / name


@functools.cache
def peers() -> Path:
    """The folder of the peers' environments, which are installed on first use."""
    return Path(run([shared("peers/install")]).output.strip())


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # Peak resident memory of the largest process.
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


def run(command: Command, environment: Mapping[str, str] | None = None) -> Run:
    """Times a whole command, and stops the benchmark if it fails."""
    # GNU time is the parent, because a child of this process would inherit its peak memory.
    with tempfile.NamedTemporaryFile("r") as memory:
        words = ["/usr/bin/time", "-f", "%M", "-o", memory.name, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(
            words, capture_output=True, text=True, env={**os.environ, **(environment or {})}
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(f"{' '.join(words[5:])} failed:\n{done.stderr[-2000:]}")
        return Run(seconds, int(memory.read()) * 1024 / 1e6, done.stdout)


def fastest(commands: Mapping[str, Command], rounds: int) -> dict[str, Run]:
    """Each command's fastest run. They take turns, so that a slow spell falls on all alike."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(run(command))
    return {name: min(each, key=lambda one: one.seconds) for name, each in runs.items()}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is known."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)

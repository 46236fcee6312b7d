"""Running whole processes, and measuring what they take."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Command(NamedTuple):
    arguments: list[Any]  # for Python
    checkout: Path | None = None  # of another release, to run in place of the installed one


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of anonymous memory over all its processes, if it was watched


def run(command: Command, output: Path, *, watch: bool = False) -> Cost:
    shutil.rmtree(output, ignore_errors=True)
    os.sync()  # or the last command's writes would slow this one
    # An installed package has its bytecode, so a checkout may keep its own.
    environment = {
        key: text for key, text in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"
    }
    if command.checkout:
        environment["PYTHONPATH"] = f"{command.checkout}{os.pathsep}{command.checkout / 'cli'}"
    began, cpu_before, peak = time.perf_counter(), _children_cpu(), 0
    with tempfile.TemporaryFile() as log:
        arguments = [sys.executable, "-P", *map(str, command.arguments)]
        process = subprocess.Popen(arguments, stderr=log, env=environment)
        while watch and process.poll() is None:
            peak = max(peak, _private_memory(process.pid))
            time.sleep(0.05)
        if process.wait():
            log.seek(0)
            raise SystemExit(log.read().decode())
    return Cost(time.perf_counter() - began, _children_cpu() - cpu_before, peak / 1e6)


def medians(commands: list[Command], output: Path, repeats: int) -> list[Cost]:
    """The commands take turns, so that a slow spell of the machine hits all alike."""
    rounds = [[run(command, output) for command in commands] for _ in range(repeats)]
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*rounds, strict=True)
    ]


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _private_memory(pid: int) -> int:
    """Heap pages, each counted once. Mapped files are left out: the kernel can drop them."""
    total = 0
    with suppress(psutil.Error, OSError):
        for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
            lines = Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines()
            total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss_Anon"))
    return total * 1024

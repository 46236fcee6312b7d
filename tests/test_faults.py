"""Real processes, killed, starved and raced."""

import importlib.util
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil
import pytest

from support import COMMAND, ROOT, files_in, numbered_qa, run_process, write_jsonl

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="uses Linux's signals and namespaces"
)


class Run(NamedTuple):
    arguments: list[str]
    whole: dict


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    source = write_jsonl(folder / "in.jsonl", numbered_qa(1000))
    flags = "--task qa --method mosaic+rs --epochs 12 --shard-size 250 --workers 2"
    arguments = ["augment", str(source), *flags.split()]
    assert run_process(*arguments, "-o", folder / "out").code == 0
    return Run(arguments, files_in(folder / "out"))


def start(*arguments):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def shards_in(folder):
    return len(list(folder.glob("epoch-*/shard-*")))


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def assert_sound_then_resumes(run, out):
    found = {name: content for name, content in files_in(out).items() if not name.startswith(".")}
    assert found.items() <= run.whole.items()
    assert "manifest.json" not in found or found == run.whole
    assert run_process(*run.arguments, "-o", out).code == 0
    assert files_in(out) == run.whole


def can_unshare(*flags):
    with suppress(FileNotFoundError):
        return subprocess.run(["unshare", *flags, "true"], capture_output=True).returncode == 0
    return False


FAULTS = {
    "kill": (lambda parent, workers: parent.kill(), -9),
    "ctrl-c": (lambda parent, workers: os.killpg(parent.pid, signal.SIGINT), 130),
    "dead worker": (lambda parent, workers: workers[0].kill(), 1),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_midway_leaves_a_folder_that_resumes(fault, run, tmp_path):
    process = start(*run.arguments, "-o", tmp_path)
    wait_until(lambda: shards_in(tmp_path) >= 4)
    workers = psutil.Process(process.pid).children()
    strike, code = FAULTS[fault]
    strike(process, workers)
    _, error = process.communicate(timeout=120)
    assert process.returncode == code
    assert "Traceback" not in error
    wait_until(lambda: all(map(is_gone, workers)))
    assert not (tmp_path / "manifest.json").exists()
    assert "--overwrite" in run_process(*run.arguments, "--seed", 1, "-o", tmp_path).err
    first = tmp_path / "epoch-000/shard-00000.arrow"
    kept = first.stat().st_ino if first.exists() else None
    assert_sound_then_resumes(run, tmp_path)
    assert kept in (None, first.stat().st_ino)


@pytest.mark.parametrize(
    "moment", [".textmosaic", ".textmosaic/run.json", "README.md", "manifest.json"]
)
def test_a_kill_while_starting_or_finishing(moment, run, tmp_path):
    process = start(*run.arguments, "-o", tmp_path)
    wait_until((tmp_path / moment).exists)
    process.kill()
    process.communicate(timeout=120)
    assert_sound_then_resumes(run, tmp_path)


def test_a_killed_single_file_leaves_nothing_under_its_name(run, tmp_path):
    target = tmp_path / "all.jsonl"
    process = start(*run.arguments, "-o", target)
    wait_until(lambda: any(path.stat().st_size for path in tmp_path.iterdir()))
    process.kill()
    process.communicate(timeout=120)
    assert not target.exists()
    assert run_process(*run.arguments, "-o", target).code == 0
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.skipif(not can_unshare("-rm"), reason="needs a mount namespace")
def test_a_full_disk(run, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    script = """mount -t tmpfs -o size=1m none "$0" && "$@" -o "$0/out"
    code=$?; cp -a "$0/out" "$0/.."; exit $code"""
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, disk, *COMMAND, *run.arguments],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 1
    assert "No space left" in done.stderr
    assert "Traceback" not in done.stderr
    assert shards_in(tmp_path / "out") > 0
    assert_sound_then_resumes(run, tmp_path / "out")


@pytest.mark.skipif(not can_unshare("-rm"), reason="needs a mount namespace")
def test_a_full_temporary_folder_is_named(run, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=64k none "$0" && TMPDIR="$0" "$@"'
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, disk, *COMMAND, *run.arguments],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: Cannot write in the temporary folder {disk}: No space")
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not can_unshare("-rm"), reason="needs a mount namespace")
def test_the_default_number_of_workers_respects_a_cpu_quota():
    # The mount is this process's own, and stands in for a container's limit of one CPU.
    script = """mount -t tmpfs none /sys/fs/cgroup && echo 100000 100000 > /sys/fs/cgroup/cpu.max &&
    "$0" -c 'from augment_core.base.pool import workers_for; print(workers_for(None, 10**10))'"""
    assert subprocess.check_output(["unshare", "-rm", "sh", "-c", script, sys.executable]) == b"1\n"


def test_a_second_run_is_refused_while_the_first_lives(run, tmp_path):
    process = start(*run.arguments, "-o", tmp_path)
    wait_until(lambda: shards_in(tmp_path))
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        for flags in ((), ("--seed", 1, "--overwrite", "--rank", 0, "--world-size", 2)):
            assert "Another run" in run_process(*run.arguments, *flags, "-o", tmp_path).err
    finally:
        os.killpg(process.pid, signal.SIGCONT)
    process.communicate(timeout=120)
    assert files_in(tmp_path) == run.whole


def test_ranks_at_once(run, tmp_path):
    jobs = [
        start(*run.arguments, "-o", tmp_path, "--rank", rank, "--world-size", 4)
        for rank in range(4)
    ]
    errors = [job.communicate(timeout=120)[1] for job in jobs]
    assert [job.returncode for job in jobs] == [0] * 4, errors
    assert files_in(tmp_path) == run.whole


def test_a_closed_pipe_ends_the_run_quietly(run):
    process = start(*run.arguments)
    assert process.stdout.readline().startswith('{"question"')
    process.stdout.close()
    assert process.stderr.read() == ""
    assert process.wait(timeout=120) == 0


OWN_NETWORK = ("-rn", "--pid", "--fork", "--kill-child", "--mount-proc")


@pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the ray extra")
@pytest.mark.skipif(not can_unshare(*OWN_NETWORK), reason="needs a network namespace")
def test_ray_survives_the_loss_of_a_node(run, tmp_path):
    script = [sys.executable, ROOT / "tests/ray_cluster.py", tmp_path, *COMMAND, *run.arguments]
    done = subprocess.run(
        ["unshare", *OWN_NETWORK, *script], capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0, done.stderr
    assert files_in(tmp_path) == run.whole

"""Runs a command on a two-node Ray cluster, and kills the node that is doing the work.

Ray probes cloud metadata and public DNS addresses, so this refuses to start anywhere but in a
network namespace that has nothing but loopback.

Usage: unshare -rn python ray_cluster.py OUTPUT_FOLDER COMMAND...
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

SET_FLAGS, UP_AND_RUNNING = 0x8914, 0x41


def main(out, command):
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "this is not an isolated network namespace"
    with socket.socket() as control:
        fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    from ray.cluster_utils import Cluster

    memory = 100 * 2**20
    head = {"num_cpus": 0, "include_dashboard": False, "object_store_memory": memory}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    try:
        # The head has no CPUs, so the first shards can only come from the node that dies.
        doomed = cluster.add_node(num_cpus=1, object_store_memory=memory)
        process = subprocess.Popen([*command, "-o", out, "--ray", cluster.address])
        while not list(out.glob("epoch-*/shard-*")):
            assert process.poll() is None
            time.sleep(0.005)
        cluster.remove_node(doomed, allow_graceful=False)
        assert not (out / "manifest.json").exists(), "the run ended before the node did"
        cluster.add_node(num_cpus=1, object_store_memory=memory)
        return process.wait()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))

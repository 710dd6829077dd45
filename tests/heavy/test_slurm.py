"""The Slurm example, on a cluster of one node that lives in the test's folder."""
import getpass
import os
import socket
import subprocess

import pytest

from harness import wait_until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.strip()


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    folder = tmp_path / "cluster"
    folder.mkdir()
    key = folder / "munge.key"
    key.write_bytes(os.urandom(128))
    key.chmod(0o600)
    user = getpass.getuser()
    (folder / "slurm.conf").write_text(f"""
        ClusterName=test
        SlurmctldHost=localhost(127.0.0.1)
        SlurmctldPort={free_port()}
        SlurmdPort={free_port()}
        CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
        SlurmUser={user}
        SlurmdUser={user}
        AuthType=auth/munge
        AuthInfo=socket={folder}/munge
        StateSaveLocation={folder}
        SlurmdSpoolDir={folder}
        SlurmctldPidFile={folder}/controller.pid
        SlurmdPidFile={folder}/node.pid
        ProctrackType=proctrack/linuxproc
        MpiDefault=none
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SlurmdParameters=config_overrides
        NodeName=node NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=2
        PartitionName=all Nodes=node Default=YES State=UP
    """)
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed", "log")]
    daemons = [subprocess.Popen(
        ["/usr/sbin/munged", "--foreground", "--force", f"--socket={folder}/munge", *files])]
    try:
        wait_until((folder / "munge").exists)
        daemons.append(subprocess.Popen(["/usr/sbin/slurmctld", "-D"]))
        daemons.append(subprocess.Popen(["/usr/sbin/slurmd", "-D", "-N", "node"]))
        wait_until(lambda: output("sinfo", "--noheader", "--format=%T") == "idle", 60)
        yield
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()


def jobs(state):
    return output("squeue", "--noheader", f"--states={state}", "--format=%i").split()


def test_the_slurm_example(lab, cluster):
    lab("init", "slurm")
    # The node has room for two, so the third worker's job runs only when the others have left.
    best = lab.json("run", "--workers", 3, file="slurm.json")
    assert best["cost"]["mean"] < 0.5 * best["baseline"]["cost"]["mean"]
    used = lab.column("SELECT DISTINCT CAST(job AS INTEGER) FROM trials", "slurm.db")
    assert sorted(map(str, used)) == sorted(jobs("all")) and len(used) == 3
    wait_until(lambda: not jobs("running,pending,completing"))

    # An abort withdraws the queued job with the running ones.
    engine = lab.start("run", "slurm.json", "--workers", 3, "--trials", 100000)
    wait_until(lambda: len(jobs("running")) == 2 and jobs("pending"))
    lab("abort", "slurm.json")
    lab.finish(engine, 3)
    wait_until(lambda: not jobs("running,pending,completing"))

"""How soon a serial rig is stopped, and how many samples it may send. The device is this program,
on a pseudo-terminal, so a real port's time on the wire comes on top."""
import os
import pty
import random
import resource
import select
import signal
import statistics
import subprocess
import tempfile
import time
import tty
from pathlib import Path

import numpy as np

from harness import Lab, worker_of


class Bench:
    def __init__(self, signals, duration, trials):
        self.folder = tempfile.TemporaryDirectory()
        self.lab = Lab(Path(self.folder.name))
        self.port, self.far_end = pty.openpty()
        tty.setraw(self.far_end)
        self.pending = b""
        self.lab.write({
            "parameters": {"k": {"min": 0, "max": 1}},
            "rig": {"driver": "serial", "port": os.ttyname(self.far_end), "set": [],
                    "start": [{"send": "GO", "expect": "going"}], "stop": ["STOP"],
                    "keepalive": "none", "signals": signals},
            "episode": {"duration": duration}, "cost": "mean(y)", "limits": {"y": {"max": 1}},
            "search": {"acquisition": "random"}, "budget": {"trials": trials}})
        self.engine = self.lab.start("run", "c.json", stderr=subprocess.DEVNULL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lab.close()
        os.close(self.port)
        os.close(self.far_end)
        self.folder.cleanup()

    def hears(self, word, seconds):
        deadline = time.monotonic() + seconds
        while word not in self.pending:
            if not select.select([self.port], [], [], max(0, deadline - time.monotonic()))[0]:
                return False
            self.pending += os.read(self.port, 999)
        self.pending = self.pending.partition(word)[2]
        return True

    def begin(self):
        assert self.hears(b"GO\n", 20)
        os.write(self.port, b"going\n")

    def time_to_stop(self, fault, lead):
        """Streams at 1 kHz for up to `lead` seconds, and on from the fault until the stop."""
        self.begin()
        for _ in range(random.randint(5, round(1000 * lead))):
            os.write(self.port, b"0\n")
            time.sleep(0.001)
        began = time.perf_counter()
        fault()
        while not self.hears(b"STOP\n", 0.005):
            os.write(self.port, b"0\n")
        return 1000 * (time.perf_counter() - began)


def report(name, times):
    print(f"{name:28}{len(times):6}{statistics.median(times):10.2f}"
          f"{np.percentile(times, 99):10.2f}{max(times):10.2f}", flush=True)


def stops():
    print(f"{'ms to the stop, from':28}{'runs':>6}{'median':>10}{'99th':>10}{'worst':>10}")
    with Bench(["y"], 100, 1000) as bench:
        report("a crossed limit", [bench.time_to_stop(lambda: os.write(bench.port, b"2\n"), 0.02)
                                   for _ in range(1000)])
    for state, number, runs in [("killed", signal.SIGKILL, 30), ("frozen", signal.SIGSTOP, 8)]:
        for victim in ("engine", "worker"):
            times = []
            for _ in range(runs):
                with Bench(["y"], 100, 1) as bench:
                    def strike():
                        pid = bench.engine.pid if victim == "engine" else worker_of(bench.engine)
                        os.kill(pid, number)
                    times.append(bench.time_to_stop(strike, 0.2))
            report(f"a {state} {victim}", times)


SIGNALS = ["t", "y", *(f"s{i}" for i in range(7))]


def block(first, count):
    rest = ",0.123456" * 8 + "\n"
    return "".join(f"{k / 20000:.5f}{rest}" for k in range(first, first + count)).encode()


def throughput(seconds=20):
    """A full port loses what is written, as a real one does."""
    with Bench(SIGNALS, seconds, 1) as bench:
        bench.begin()
        os.set_blocking(bench.port, False)
        began = time.monotonic()
        for tick in range(1000 * seconds):
            time.sleep(max(0, began + tick / 1000 - time.monotonic()))
            try:
                os.write(bench.port, block(20 * tick, 20))
            except BlockingIOError:
                pass
        bench.lab.finish(bench.engine)
        (kept,) = bench.lab.column("SELECT samples FROM attempts")
        print(f"\n20,000 samples a second of 8 signals: {kept:,} of {20000 * seconds:,} stored")


def long_episode(samples):
    with Bench(SIGNALS, samples / 20000, 1) as bench:
        bench.begin()
        began = time.monotonic()
        with open(bench.port, "wb", closefd=False) as port:
            for first in range(0, samples, 10000):
                port.write(block(first, 10000))
        bench.lab.finish(bench.engine)
        (kept,) = bench.lab.column("SELECT samples FROM attempts")
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"An episode of {kept:,} samples: {time.monotonic() - began:.0f} s; "
              f"no process passed {peak:.0f} MiB")


if __name__ == "__main__":
    stops()
    throughput()
    long_episode(1_000_000)
    long_episode(10_000_000)

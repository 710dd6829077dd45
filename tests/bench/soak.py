"""A long campaign on a serial device with no watchdog, through random kills, link faults and
failing writes. In its last quarter the engine is spared, so that a leak in it would show."""
import collections
import os
import random
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, Lab, alive, wait_until, worker_of
from text_device import TextDevice, serial_campaign

CHANCE = random.Random(1)
LINK_FAULTS = ["kill worker", "unplug", "silence", "garbage", "reboot"]
RUN_ENDINGS = ["kill engine", "kill both", "terminate", "full", "broken"]


class Device(TextDevice):
    """It keeps the longest time that it was left on."""
    since, longest = None, 0

    def obey(self, command):
        super().obey(command)
        self.heard.clear()
        if self.on:
            self.since = self.since or time.monotonic()
        elif self.since:
            self.longest, self.since = max(self.longest, time.monotonic() - self.since), None


def usage(pid):
    """MiB of its own, and open files."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) / 1024, len(os.listdir(f"/proc/{pid}/fd"))


class Soak:
    def __init__(self, folder, trials):
        self.lab, self.device, self.trials = Lab(folder), Device(folder / "port"), trials
        self.device.y = lambda: 9 if self.device.on and self.device.kp > 9.5 else self.device.kp / 2
        self.lab.write(serial_campaign(
            {"timeout": 0.3, "stale": 0.2}, episode={"duration": 0.015, "dt": 0.005},
            cost="final(y)", search={"acquisition": "random", "max_step": 1},
            safety={"auto_resume": True}, budget={"trials": trials}))
        self.log = folder / "progress.log"
        self.faults = collections.Counter()

    def acknowledged(self):
        """Each result that the program has printed."""
        return re.findall(
            r"^trial +(\d+)/\d+ .*?(?:cost (\S+)|unstable) ", self.log.read_text(), re.M)

    def start(self, disk_fault=None):
        env = disk_fault and {
            "LD_PRELOAD": str(BUILD / "tests/libfaults.so"), "FAULT": disk_fault,
            "FAULT_AT": str(CHANCE.randrange(1, 6000)), "FAULT_MARK": str(self.lab.folder / "mark")}
        with self.log.open("a") as log:
            return self.lab.start("run", "c.json", stderr=log, env=env)

    def worker(self, engine):
        try:
            return worker_of(engine)
        except (AssertionError, OSError):
            return None

    def disturb(self, engine):
        """Lets some trials pass, and then troubles the link."""
        time.sleep(CHANCE.uniform(2, 12))
        fault, device = CHANCE.choice(LINK_FAULTS), self.device
        self.faults[fault] += 1
        if fault == "kill worker" and (worker := self.worker(engine)):
            os.kill(worker, signal.SIGKILL)
        elif fault == "reboot":
            device.reboot()
        elif fault != "kill worker":
            healthy = device.line
            if fault == "unplug":
                device.unplug()
            device.mute = fault == "silence"
            device.line = lambda: "\xf8\x80,?"
            time.sleep(CHANCE.uniform(0.05, 0.6))
            device.line, device.mute = healthy, False
            if fault == "unplug":
                device.plug()

    def run_until_a_fault(self):
        ending = CHANCE.choice(RUN_ENDINGS)
        self.faults[ending] += 1
        engine = self.start(ending if ending in ("full", "broken") else None)
        if ending not in ("full", "broken"):
            if CHANCE.random() < 0.5:
                self.disturb(engine)
            time.sleep(CHANCE.uniform(0, 4))
            worker = self.worker(engine)
            engine.send_signal(signal.SIGTERM if ending == "terminate" else signal.SIGKILL)
            if worker and ending == "kill both" and alive(worker):
                os.kill(worker, signal.SIGKILL)
        self.lab.finish(engine, None)
        assert engine.returncode in (0, 1, 3, -signal.SIGKILL, -signal.SIGTERM), engine.returncode
        if ending != "kill both":  # which only the next run can mend
            wait_until(lambda: not self.device.on, seconds=5)

    def run_out(self):
        engine = self.start()
        while engine.poll() is None:
            self.disturb(engine)
            done = len(self.acknowledged())
            if done < self.trials - 300 and (worker := self.worker(engine)):
                try:
                    yield done, *usage(engine.pid), *usage(worker)
                except (OSError, TypeError):
                    pass  # that worker was the one just killed
        self.lab.finish(engine)

    def check(self):
        rows = self.lab.sql("SELECT trial, status, kp, cost FROM trials")
        assert [trial for trial, *_ in rows] == list(range(1, self.trials + 1))
        for trial, status, kp, cost in rows:
            right = status == "completed" and abs(cost - kp / 2) < 1e-4
            assert right or status == "abandoned" or (status == "unstable" and kp > 9.5), trial
        printed = self.acknowledged()
        assert len({trial for trial, _ in printed}) == len(printed) > 0.95 * self.trials
        for trial, cost in printed:
            stored = rows[int(trial) - 1][3]
            assert (f"{stored:.5g}" if stored is not None else "") == cost, trial
        assert self.lab.column("PRAGMA integrity_check") == ["ok"] and not self.device.on
        print("Attempts:", dict(self.lab.sql("SELECT status, count(*) FROM attempts GROUP BY 1")))
        print(f"Faults: {dict(self.faults)}\nLongest time left on: {self.device.longest:.2f} s")


def main(trials):
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(Path(folder), trials)
        try:
            soak.run_until_a_fault()
            while len(soak.acknowledged()) < 0.75 * trials:
                soak.run_until_a_fault()
            print("trials, engine's MiB and files, worker's MiB and files")
            for row in soak.run_out():
                print("{:6} {:6.1f} {:3} {:6.1f} {:3}".format(*row), flush=True)
            soak.check()
        except BaseException:
            print(soak.log.read_text()[-3000:])
            raise
        finally:
            soak.lab.close()
            soak.device.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20000)

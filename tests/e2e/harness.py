"""Runs the built program as a user would, in a folder of its own."""
import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GAINTUNE_BUILD", ROOT / "build"))
PROGRAM = BUILD / "gaintune"
FAULTY_PLUGINS = BUILD / "tests/plugins"


def mass_campaign(**changes):
    return {
        "parameters": {
            "kp": {"min": 0.5, "max": 200, "scale": "log", "start": 2},
            "kd": {"min": 0, "max": 20, "start": 4},
        },
        "rig": {"plant": "mass", "noise": 0.01, "delay": 0.05},
        "episode": {"duration": 3, "dt": 0.05, "references": {"r": 1}},
        "controller": {"law": ["u = kp*(r - y) - kd*v"], "outputs": ["u"]},
        "metrics": {"over": "peak(y - r)"},
        "cost": "integral((y - r)^2 + 0.001*u^2)",
        "limits": {"y": {"min": -2, "max": 2}},
        "budget": {"trials": 6},
        **changes,
    }


def process_campaign(script=None, rig=None, **changes):
    """On scripted_rig.py. `script` says what it does at which attempt."""
    command = [sys.executable, "-B", str(Path(__file__).with_name("scripted_rig.py")),
               json.dumps(script or {})]
    return {
        "parameters": {"k": {"min": 0, "max": 1, "start": 0.5}},
        "rig": {"driver": "process", "command": command, "signals": ["y"], **(rig or {})},
        "limits": {"y": {"max": 5}},
        "budget": {"trials": 4},
        **changes,
    }


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def worker_of(engine):
    for child in Path(f"/proc/{engine.pid}/task/{engine.pid}/children").read_text().split():
        if Path(f"/proc/{child}/cmdline").read_bytes() == b"gaintune\0worker\0":
            return int(child)
    raise AssertionError("no worker")


class Lab:
    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def close(self):
        for process in self.started:
            process.kill()
            process.communicate()

    def write(self, campaign, name="c.json"):
        (self.folder / name).write_text(json.dumps(campaign))

    def start(self, *words, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen(
            [PROGRAM, *map(str, words)], cwd=self.folder, text=True, stdin=subprocess.DEVNULL,
            env={**os.environ, **(env or {})}, **options)
        self.started.append(process)
        return process

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=120)
        self.started.remove(process)
        assert status is None or process.returncode == status, err
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def __call__(self, *words, status=0, **options):
        return self.finish(self.start(*words, **options), status)

    def run(self, campaign, *words, **options):
        self.write(campaign)
        return self("run", "c.json", *words, **options)

    def json(self, command, *words, file="c.json"):
        return json.loads(self(command, file, *words, "--json").stdout)

    def sql(self, query, file="c.db"):
        with contextlib.closing(sqlite3.connect(self.folder / file, timeout=30)) as database:
            with database:
                return database.execute(query).fetchall()

    def column(self, query, file="c.db"):
        return [row[0] for row in self.sql(query, file)]

    def attempts(self):
        return self.sql("SELECT trial, status FROM attempts ORDER BY attempt")

    def results(self, file="c.db"):
        """Everything that must not depend on how a campaign was broken off."""
        return self.sql("SELECT * FROM trials", file), self.sql(
            "SELECT trial, name, data FROM signals JOIN attempts USING (attempt) "
            "WHERE status IN ('completed', 'unstable') ORDER BY trial, name, part", file)

    def files(self):
        return {path.name: path.is_file() and path.read_bytes() for path in self.folder.iterdir()}

    def events(self):
        """What scripted_rig.py has done."""
        log = self.folder / "rig.log"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [json.loads(line) for line in lines]

    def rig_is_on(self):
        switches = [e["event"] for e in self.events() if e["event"] in ("on", "off")]
        return switches[-1:] == ["on"]

    def wait_for_attempt(self, attempt):
        """Until the rig is switched on for it. Gives that event."""
        return wait_until(lambda: [e for e in self.events() if e.get("attempt") == attempt])[0]

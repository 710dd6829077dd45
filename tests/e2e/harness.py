"""Runs the built program as a user would, in a folder of its own."""
import contextlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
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


def external_campaign(**changes):
    return {
        "parameters": {"kp": {"min": 0, "max": 10, "start": 2},
                       "kd": {"min": 0.1, "max": 10, "scale": "log", "start": 4}},
        "rig": {"driver": "external"},
        "budget": {"trials": 6},
        **changes,
    }


def bowl(parameters):
    return 1 + (parameters["kp"] - 4) ** 2 + (parameters["kd"] - 2) ** 2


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


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Client:
    """Of the control socket, at a path or at (host, port). It keeps what it is notified of."""

    def __init__(self, address):
        self.socket = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET)
        self.socket.connect(address)
        self.socket.settimeout(60)
        self.lines = self.socket.makefile("rb")
        self.heard = []

    def close(self):
        self.lines.close()
        self.socket.close()

    def read(self):
        """The next reply, or None at the end."""
        while line := self.lines.readline():
            message = json.loads(line)
            if "method" not in message:
                return message
            self.heard.append((message["method"], message["params"]))
        return None

    def exchange(self, text):
        self.socket.sendall(text.encode() + b"\n")
        return self.read()

    def send(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.socket.sendall(json.dumps(request).encode() + b"\n")

    def result(self):
        reply = self.read()
        if reply is None:
            raise ConnectionResetError
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["result"]

    def __call__(self, method, **params):
        self.send(method, **params)
        return self.result()


class Lab:
    def __init__(self, folder, program=PROGRAM):
        self.folder = folder
        self.program = program
        self.started = []
        self.clients = []

    def close(self):
        for client in self.clients:
            client.close()
        for process in self.started:
            process.kill()
            process.communicate()

    def write(self, campaign, name="c.json"):
        (self.folder / name).write_text(json.dumps(campaign))

    def start(self, *words, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen(
            [self.program, *map(str, words)], cwd=self.folder, text=True, stdin=subprocess.DEVNULL,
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

    def serve(self, campaign, *words, **options):
        """Starts a run, and gives it with a client of its socket."""
        self.write(campaign)
        engine = self.start("run", "c.json", *words, **options)
        return engine, self.connect()

    def connect(self, address=None):
        self.clients.append(
            Client(address or wait_until(lambda: self.json("status").get("socket"))))
        return self.clients[-1]

    def shell(self, *command, timeout=120, **env):
        """Runs a user's program, which finds gaintune on PATH."""
        path = f"{self.program.parent}:{os.environ['PATH']}"
        ran = subprocess.run(command, cwd=self.folder, text=True, capture_output=True,
                             env={**os.environ, "PATH": path, **env}, timeout=timeout)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def release(self):
        """Lets scripted_rig.py end the episode that it holds."""
        (self.folder / "release").touch()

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


def in_a_lab(measure, *arguments):
    """For a benchmark: what `measure` gives, of a lab in a temporary folder."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Lab(Path(folder))) as lab:
        return measure(lab, *arguments)

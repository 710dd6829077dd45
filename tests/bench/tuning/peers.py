"""The peers' environment, and the files that hold their finished runs."""
import ast
import functools
import hashlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from judge import Verdict
from simulator import BUILD
from task import Task

HERE = Path(__file__).resolve().parent
PEERS = ("optuna", "botorch")
PACKAGES = ("python", "pytorch-cpu", "botorch", "optuna", "greenlet", "scipy")


@functools.cache
def code_of(peer: str) -> str:
    """What decides a run's result, without comments or layout."""
    names = (f"peer_{peer}.py", "observations.py", "judge.py", "simulator.py")
    return "".join(ast.unparse(ast.parse((HERE / name).read_text())) for name in names)


@dataclass(frozen=True)
class PeerRun:
    peer: str
    task: Task
    seed: int
    folder: Path

    @property
    def file(self) -> Path:
        """Named so that an edit to the task or to the peer's set-up calls for a new run."""
        source = json.dumps(self.task.campaign) + code_of(self.peer)
        digest = hashlib.sha256(source.encode()).hexdigest()[:10]
        return self.folder / f"{self.peer}-{self.task.name}-{self.seed}-{digest}.json"

    def verdict(self) -> Verdict:
        return Verdict(**json.loads(self.file.read_text())["verdict"])

    def version(self) -> str:
        return str(json.loads(self.file.read_text())["version"])


def interpreter(environment: Path | None) -> Path:
    """That of the named environment, or of our own, which is installed at its first use."""
    python = (environment or BUILD / "compare/environment") / "bin/python"
    if python.exists():
        return python
    if environment:
        raise SystemExit(f"{environment} is no environment: it lacks bin/python")
    if not shutil.which("micromamba"):
        raise SystemExit(
            "The peers are installed with micromamba, which is not on PATH. Install it, or name an "
            f"--environment that has {', '.join(PACKAGES)}, or leave the peers out with --methods.")
    command = ["micromamba", "create", "--yes", "--prefix", str(python.parents[1]),
               "--override-channels", "--channel", "conda-forge", *PACKAGES]
    if subprocess.run(command, stdout=sys.stderr).returncode != 0:
        shutil.rmtree(python.parents[1], ignore_errors=True)
        raise SystemExit("micromamba could not install the peers")
    return python


def run_missing(runs: list[PeerRun], environment: Path | None, jobs: int) -> None:
    """In order, on a few long-lived processes, because torch takes seconds to load."""
    missing = [run for run in runs if not run.file.exists()]
    if not missing:
        return
    python = interpreter(environment)
    for run in missing:
        run.folder.mkdir(parents=True, exist_ok=True)
    orders = [[run.peer, str(run.task.file), run.seed, str(run.file)] for run in missing]
    one_thread = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")}
    processes = [
        subprocess.Popen([python, "-B", HERE / "peer_runner.py"], stdin=subprocess.PIPE, text=True,
                         env={**os.environ, **one_thread}) for _ in orders[:jobs]]
    for i, process in enumerate(processes):
        assert process.stdin
        with process.stdin:
            json.dump(orders[i::jobs], process.stdin)
    if any([process.wait() for process in processes]):
        raise SystemExit("a peer failed; the runs that finished are kept")

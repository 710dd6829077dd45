"""Runs peers and stores their verdicts. It needs the peers' environment; peers.py starts it.

Standard input holds a JSON list of [peer, task file, seed, result file].
"""
import importlib
import json
import sys
import time
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from judge import Run, judge
from observations import Observations
from simulator import Simulator
from task import Task


def run_peer(peer: str, task: Task, seed: int, result: Path) -> None:
    tune = importlib.import_module(f"peer_{peer}").tune
    began = time.process_time()
    with Simulator(task) as simulator:
        seen = Observations(simulator, seed)
        seen.open()
        recommended = tune(seen, seed)
        run = Run(seen.tried(), recommended)
        verdict = judge(simulator, run)
    seconds = time.process_time() - began
    draft = result.with_suffix(".part")
    draft.write_text(json.dumps({"version": version(peer), "seconds": seconds,
                                 "run": asdict(run), "verdict": asdict(verdict)}))
    draft.replace(result)
    print(f"{peer}, {task.name}, seed {seed}: {seconds:.0f} s of CPU", file=sys.stderr, flush=True)


def main() -> None:
    for peer, task, seed, result in json.load(sys.stdin):
        run_peer(peer, Task(Path(task)), seed, Path(result))


if __name__ == "__main__":
    main()

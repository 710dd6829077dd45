"""One run of gaintune on a task, through its command line."""
import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from judge import Run, Verdict, judge
from simulator import Simulator
from task import Task


def run_gaintune(program: Path, task: Task, seed: int, search: Mapping[str, object]) -> Verdict:
    with tempfile.TemporaryDirectory(prefix="gaintune-compare-") as folder:

        def ask(command: str, *words: str) -> str:
            """Exit 1 is a result too: the search gave up, or has nothing to recommend."""
            done = subprocess.run(
                [str(program), command, str(task.file), "--db", f"{folder}/c.db", "--json", *words],
                stdin=subprocess.DEVNULL, capture_output=True, text=True)
            if done.returncode != 0:
                why = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
                message = f"gaintune {command}, {task.name}, seed {seed}: {why}"
                if done.returncode != 1:
                    raise SystemExit(message)
                print(message, file=sys.stderr)
            return done.stdout

        answer = ask("run", "--seed", str(seed), "--set", f"search={json.dumps(search)}")
        answer = answer or ask("best")
        trials = json.loads(ask("trials"))

    tried = [trial["parameters"] if trial["status"] == "completed" else None
             for trial in trials if trial["status"] in ("completed", "unstable")]
    run = Run(tried, None)
    if answer:
        best = json.loads(answer)
        run = Run(tried, best["parameters"], (best["cost"]["low"], best["cost"]["high"]))
    with Simulator(task) as simulator:
        return judge(simulator, run)

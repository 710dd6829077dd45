"""Runs gaintune and its peers on the tuning tasks, and prints their scores as Markdown.

  trials    until gains within 10% of the optimum are first tried; twice the budget if never.
            Geometric mean over seeds and tasks.
  unstable  trials that crossed a limit. Mean.
  excess    of the recommended gains' true cost over the optimum; at most 1000%, as for gains
            that are unstable or miss a constraint by over 5%. Median over seeds, mean over tasks.
  reached   runs that came within 10%.
  covered   runs in which the 95% interval of `best` held the true cost.
"""
import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import simulator
from judge import Verdict
from own_run import run_gaintune
from peers import PEERS, PeerRun, run_missing
from scores import Results, table
from task import SETS, Task, all_tasks

OWN: dict[str, dict[str, object]] = {"twin": {}, "no-twin": {"twin": False}}
METHODS = (*OWN, *PEERS)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def json_object(text: str) -> dict[str, object]:
    value = json.loads(text)
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError("must be a JSON object")
    return value


def read_options(tasks: list[Task]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--only", nargs="+", metavar="TASK", choices=[task.name for task in tasks],
        help="of: %(choices)s")
    add("--set", choices=SETS)
    add("--methods", nargs="+", metavar="METHOD", choices=METHODS, default=METHODS,
        help="of: %(choices)s; the first two are gaintune")
    add("--seeds", type=positive, default=5, metavar="N", help="how many (%(default)s)")
    add("--first-seed", type=positive, default=1, metavar="N")
    add("--search", type=json_object, default={}, metavar="JSON", help="gaintune's search settings")
    add("--gaintune", type=Path, default=simulator.BUILD / "gaintune", metavar="PATH")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="runs at a time (%(default)s)")
    add("--environment", type=Path, metavar="FOLDER",
        help="a Python environment with the peers; otherwise micromamba installs one under build/")
    add("--peer-runs", type=Path, default=simulator.BUILD / "compare/runs", metavar="FOLDER",
        help="where the peers' runs are kept, so that each is made once")
    add("--kept-only", action="store_true",
        help="run no peer; use those of the seeds that are kept for all of the tasks")
    add("--plot", type=Path, metavar="FILE", help="draw the convergence plot; needs matplotlib")
    return parser.parse_args()


def own_verdicts(method: str, tasks: list[Task], seeds: range,
                 options: argparse.Namespace) -> dict[Task, list[Verdict]]:
    search = options.search | OWN[method]
    pool = ThreadPoolExecutor(options.jobs)
    try:
        runs = {task: [pool.submit(run_gaintune, options.gaintune.resolve(), task, seed, search)
                       for seed in seeds] for task in tasks}
        verdicts = {}
        for task in tasks:
            verdicts[task] = [run.result() for run in runs[task]]
            print(f"{method}, {task.name}: done", file=sys.stderr)
        return verdicts
    finally:
        pool.shutdown(cancel_futures=True)


def peer_runs(tasks: list[Task], seeds: range, options: argparse.Namespace) -> list[PeerRun]:
    """Finished ones. They are made seed by seed, so that a part of them is a fair sample."""
    peers = [peer for peer in PEERS if peer in options.methods]
    rounds = [[PeerRun(peer, task, seed, options.peer_runs) for task in tasks]
              for seed in seeds for peer in peers]
    if options.kept_only:
        rounds = [runs for runs in rounds if all(run.file.exists() for run in runs)]
    runs = [run for runs in rounds for run in runs]
    for peer in peers:
        if not any(run.peer == peer for run in runs):
            raise SystemExit(f"{options.peer_runs} has none of these seeds in full for {peer}")
    run_missing(runs, options.environment, options.jobs)
    return runs


def main() -> None:
    tasks = all_tasks()
    options = read_options(tasks)
    tasks = [task for task in tasks if task.name in (options.only or [task.name])
             and options.set in (None, task.set)]
    if not tasks:
        raise SystemExit(f"none of those tasks is in the set {options.set}")
    own = [method for method in OWN if method in options.methods]
    for program in [simulator.PROGRAM] + ([options.gaintune] if own else []):
        if not program.is_file():
            raise SystemExit(f"{program} is missing; `./dev compare` builds what is needed")
    if options.plot:
        from plot import draw  # Now, so that a missing matplotlib does not waste the runs.
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    runs = peer_runs(tasks, seeds, options)
    results: Results = {method: own_verdicts(method, tasks, seeds, options) for method in own}
    for run in runs:
        results.setdefault(run.peer, {}).setdefault(run.task, []).append(run.verdict())

    print(table(tasks, results))
    if runs:
        print("\nPeers:", ", ".join(sorted({f"{run.peer} {run.version()}" for run in runs})))
    if options.plot:
        draw(tasks, results, options.plot)
        print(f"The plot is {options.plot}", file=sys.stderr)


if __name__ == "__main__":
    main()

"""CPU time for one suggestion, fit included, on one core, beside the peers'.

Cold is the first suggestion from some trials. Running is the next, after its result was told.
"""
import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from ours import Gaintune
from peer_searches import BoTorch, Optuna
from problems import BUILD, noisy_waves, waves

SIZES = [(20, 2), (50, 4), (200, 6), (1000, 10)]
# Emukit is not packaged. These are the seconds that its Entropy Search (version 0.4.11, with 50
# representers and 100 innovations) and Optuna's cold suggestion once took side by side.
EMUKIT_AND_OPTUNA = {(20, 2): (3.1, 0.026), (50, 4): (2.7, 0.038), (200, 6): (2.8, 0.14),
                     (1000, 10): (11.5, 10.4)}
ENTROPY_SEARCH = {"name": "es", "representers": 50, "innovations": 100}


def cold_and_running(contender, size, seed):
    for point, cost in zip(*noisy_waves(*size, seed)):
        contender.tell(point, cost)
    seconds = []
    for _ in range(2):
        began = time.process_time()
        point = contender.ask()
        seconds.append(getattr(contender, "seconds", time.process_time() - began))
        contender.tell(point, waves(point))
    return seconds


def time_ours(acquisition, size, seeds):
    """The median seconds, and the greatest memory."""
    times, mebibytes = [], 0
    for seed in range(seeds):
        with Gaintune({"acquisition": acquisition} if acquisition else {}, size[1], seed) as ours:
            times.append(cold_and_running(ours, size, seed))
            mebibytes = max(mebibytes, ours.mebibytes)
    return np.median(times, axis=0), mebibytes


def time_peer(make, size, seeds):
    return np.median([cold_and_running(make(seed), size, seed) for seed in range(seeds)], axis=0)


def process_seconds(*words):
    """Of one run of the program, its children included."""
    process = subprocess.Popen([BUILD / "gaintune", *words], stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_utime + usage.ru_stime


def time_ask(size, seed):
    names = [f"x{i}" for i in range(size[1])]
    with tempfile.TemporaryDirectory() as folder:
        campaign, trials = Path(folder, "c.json"), Path(folder, "trials.csv")
        parameters = {name: {"min": 0, "max": 1} for name in names}
        campaign.write_text(json.dumps({"parameters": parameters, "rig": {"driver": "external"}}))
        np.savetxt(trials, np.column_stack(noisy_waves(*size, seed)), delimiter=",",
                   header=",".join([*names, "cost"]), comments="")
        process_seconds("import", campaign, trials)
        return process_seconds("ask", campaign)


def report(name, size, ours, peer_name, peer):
    def pair(numbers, digits):
        return " / ".join(f"{x:.{digits}f}" for x in numbers)

    print(f"| {name} | {size[0]} x {size[1]} | {pair(1e3 * ours, 1)} | {peer_name} | "
          f"{pair(1e3 * peer, 0)} | {pair(peer / ours, 0)} |", flush=True)


def compare(size, seeds, with_botorch):
    optuna = time_peer(lambda seed: Optuna(size[1], seed), size, seeds)
    report("default", size, time_ours(None, size, seeds)[0], "Optuna", optuna)
    report("`ei`", size, time_ours("ei", size, seeds)[0], "Optuna", optuna)
    asks = np.median([time_ask(size, seed) for seed in range(seeds)], keepdims=True)
    report("`gaintune ask`", size, asks, "Optuna", optuna[:1])
    emukit, optuna_then = EMUKIT_AND_OPTUNA[size]
    report("`es`", size, time_ours(ENTROPY_SEARCH, size, seeds)[0], "Emukit, scaled",
           np.full(2, emukit * optuna[0] / optuna_then))
    for name in ("mes", "jes", "pes"):
        peer = np.full(2, np.nan)
        if with_botorch:
            peer = time_peer(lambda seed: BoTorch(name, size[1], seed), size, seeds)
        report(f"`{name}`", size, time_ours(name, size, seeds)[0], "BoTorch", peer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--botorch-up-to", type=int, default=1000, metavar="TRIALS",
                        help="leave BoTorch out of larger sizes, where it takes minutes")
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for peer in (Optuna(2, 0), BoTorch("jes", 2, 0)):  # a first call loads modules
        cold_and_running(peer, (12, 2), 0)

    print("| ours | size | ms, cold / running | peer | its ms | ratio |\n" + "|---" * 6 + "|")
    for size in SIZES:
        compare(size, 3 if size[0] < 1000 else 1, size[0] <= options.botorch_up_to)

    print("\n| size | ms, cold / running | peak MiB |\n|---|---|---|")
    for size in [(200, 6), (500, 100), (10000, 10)]:
        (cold, running), mebibytes = time_ours(None, size, 3)
        print(f"| {size[0]} x {size[1]} | {1e3 * cold:.0f} / {1e3 * running:.0f} | "
              f"{mebibytes:.0f} |")
    start_up = statistics.median(process_seconds("--version") for _ in range(21))
    print(f"\nStart-up: {1e3 * start_up:.1f} ms")


if __name__ == "__main__":
    main()

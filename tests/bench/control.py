"""How fast a campaign is asked, told, steered and read, with Optuna on SQLite beside it."""
import argparse
import contextlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Client, Lab, bowl, external_campaign, mass_campaign, wait_until
from peers import interpreter

OPTUNA = """
import sys, time, optuna
optuna.logging.set_verbosity(optuna.logging.ERROR)
study = optuna.create_study(storage="sqlite:///optuna.db", sampler=optuna.samplers.RandomSampler())
began = time.perf_counter()
for _ in range(int(sys.argv[1])):
    trial = study.ask()
    kp, kd = trial.suggest_float("kp", 0, 10), trial.suggest_float("kd", 0.1, 10, log=True)
    study.tell(trial, 1 + (kp - 4) ** 2 + (kd - 2) ** 2)
print(time.perf_counter() - began, optuna.__version__)
"""

SLEEPER = """
import json, sys, time
for line in sys.stdin:
    time.sleep(0.5)
    print(json.dumps({"status": "completed", "cost": json.loads(line)["parameters"]["kp"]}),
          flush=True)
"""

ENDLESS = external_campaign(search={"acquisition": "random"}, budget={"trials": 1000000})


@contextlib.contextmanager
def fresh_lab(options):
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        with contextlib.closing(Lab(Path(folder).resolve())) as lab:
            yield lab


def seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def play(client, pairs):
    for _ in range(pairs):
        asked = client("ask")
        client("tell", trial=asked["trial"], cost=bowl(asked["parameters"]))


def ask_and_tell(options):
    pairs = 1000
    with fresh_lab(options) as lab:
        _, client = lab.serve(ENDLESS, stderr=subprocess.DEVNULL)
        ours = pairs / seconds(lambda: play(client, pairs))
        print(f"Durable ask/tell pairs a second, with random, over {pairs}:\n  gaintune {ours:.0f}")
        taken, version = lab.shell(
            interpreter(options.environment), "-c", OPTUNA, str(pairs), timeout=None).split()
        theirs = pairs / float(taken)
        print(f"  Optuna {version} on SQLite {theirs:.0f}; ours is {ours / theirs:.1f} times that")


def latency(options):
    times = {"status": [], "abort": []}
    with fresh_lab(options) as lab:
        campaign = mass_campaign(budget={"trials": 1000})
        lab.run(campaign, "--trials", 1)
        chance = random.Random(1)
        points = [(chance.uniform(1, 200), chance.uniform(0, 20)) for _ in range(2000)]
        (lab.folder / "old.csv").write_text("kp,kd,cost\n" + "".join(
            f"{kp},{kd},{bowl({'kp': kp / 20, 'kd': kd}) + chance.random()}\n"
            for kp, kd in points))
        lab("import", "c.json", "old.csv")
        while len(times["abort"]) < 20:
            engine, first = lab.serve(campaign)
            before = first("status")
            clients = [Client(before["socket"]) for _ in range(100)]
            for client in clients:
                client("subscribe")
            taken = [seconds(lambda: client("status")) for client in clients]
            fitting = first("status")["latest"] == before["latest"] and not before["outstanding"]
            last = seconds(lambda: clients[-1]("abort"))
            lab.finish(engine, 3)
            for client in clients:
                client.close()
            if fitting:  # all along
                times["status"] += taken
                times["abort"].append(last)
    print("Milliseconds to an answer, during a fit to 2,000 results, with 100 subscribers:")
    for name, taken in times.items():
        taken = sorted(1000 * one for one in taken)
        print(f"  {name:<7} median {statistics.median(taken):.2f}, "
              f"99% {taken[int(0.99 * len(taken))]:.2f}, worst {taken[-1]:.2f}, of {len(taken)}")


def resume(lab):
    """From the command to its first trial."""
    path = lab.folder / "s"
    began = time.perf_counter()
    engine = lab.start("run", "c.json", "--socket", path, stderr=subprocess.DEVNULL)
    with contextlib.closing(wait_until(lambda: connected(path))) as client:
        asked = client("ask")
        taken = time.perf_counter() - began
        client("tell", trial=asked["trial"], status="error")
        client("stop")
    lab.finish(engine, 3)
    return taken


def connected(path):
    with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
        return Client(str(path))


def scale(options):
    print("Milliseconds for a whole command, as the median of 7:")
    commands = [["status"], ["trials"], ["trials", "--json"], ["trials", "--csv"]]
    with fresh_lab(options) as lab:
        for count, more in [(10000, 10000), (100000, 90000)]:
            engine, client = lab.serve(ENDLESS, stderr=subprocess.DEVNULL)
            rate = more / seconds(lambda: play(client, more))
            client("stop")
            lab.finish(engine, 3)
            medians = {" ".join(words): statistics.median(
                seconds(lambda: lab(*words, "c.json", stdout=subprocess.DEVNULL))
                for _ in range(7)) for words in commands}
            medians["resume"] = statistics.median(resume(lab) for _ in range(7))
            print(f"  {count:>7,} trials, made at {rate:.0f} a second: "
                  + ", ".join(f"{name} {1000 * taken:.0f}" for name, taken in medians.items()))


def workers(options):
    print("Seconds for 24 trials of the default search:")
    slow_plant = mass_campaign(rig={"plant": "mass", "substeps": 20000}, limits={}, episode={
        "duration": 20, "dt": 0.05, "references": {"r": 1}})
    slow_program = external_campaign(
        rig={"driver": "process", "command": [sys.executable, "-c", SLEEPER]})
    for name, campaign in {"a plant, which computes": slow_plant,
                           "a program, which waits": slow_program}.items():
        taken = []
        for count in (1, 2):
            with fresh_lab(options) as lab:
                taken.append(seconds(lambda: lab.run(campaign, "--trials", 24, "--workers", count)))
                assert lab.json("status")["trials"] == 24
        print(f"  {name}: one worker {taken[0]:.1f}, two {taken[1]:.1f}; "
              f"{taken[0] / taken[1]:.2f} times as fast")


def main():
    parts = {part.__name__: part for part in (latency, scale, workers, ask_and_tell)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--folder", help="where the databases go; it must be on a real disk")
    parser.add_argument(
        "--environment", type=Path,
        help="a Python environment with Optuna; otherwise micromamba installs one under build/")
    options = parser.parse_args()
    for name in options.only:
        parts[name](options)


if __name__ == "__main__":
    main()

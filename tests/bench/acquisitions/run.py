"""Runs one of this folder's benchmarks on one thread, in the peers' environment."""
import argparse
import os
from pathlib import Path

from peers import interpreter

parser = argparse.ArgumentParser(prog="./dev methods", description=__doc__)
parser.add_argument("--environment", type=Path, metavar="FOLDER", help="as for ./dev compare")
parser.add_argument("benchmark", choices=["timing", "regret", "additive", "long"])
parser.add_argument("options", nargs=argparse.REMAINDER, help="the benchmark's own")
given = parser.parse_args()
python = interpreter(given.environment)
os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")})
os.execv(python, [python, "-B", Path(__file__).with_name(f"{given.benchmark}.py"), *given.options])

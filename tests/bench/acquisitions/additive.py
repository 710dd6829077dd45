"""Regret on a sum of small functions of 40 parameters, by kernel."""
from ours import our_regret
from problems import FORTY

SEEDS = range(2, 7)  # the kernel was designed on seeds 0 and 1

if __name__ == "__main__":
    for kernel in ("matern52", "additive"):
        regrets = [our_regret({"acquisition": "ei", "kernel": kernel}, FORTY, seed)
                   for seed in SEEDS]
        print(f"| `{kernel}` | {', '.join(f'{x:.2f}' for x in regrets)} |", flush=True)

"""The convergence plot: how far the best gains tried so far are from the optimum."""
import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from scores import MOST_EXCESS, TOLERANCE, Results, excess
from task import Task

# Okabe and Ito's colours. The dashes tell the methods apart without them.
STYLES = {"twin": ("gaintune", "#0072b2", "-"),
          "no-twin": ("gaintune without the twin", "#009e73", "--"),
          "optuna": ("Optuna GPSampler", "#e69f00", "-."),
          "botorch": ("BoTorch LogEI in a trust region", "#cc79a7", ":")}
LEAST_EXCESS = 0.01


def draw(tasks: list[Task], results: Results, file: Path) -> None:
    columns = min(len(tasks), 5)
    rows = math.ceil(len(tasks) / columns)
    figure = Figure(figsize=(max(2.6 * columns, 7), 2.6 * rows + 1.1), layout="constrained")
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).flatten()
    for task, panel in zip(tasks, panels):
        optimum = task.optimum().cost
        trials = np.arange(1, task.budget + 1)
        panel.axhline(TOLERANCE, color="0.4", linewidth=0.7)
        for method, verdicts in results.items():
            label, colour, dashes = STYLES[method]
            curves = [[max(excess(cost, optimum), LEAST_EXCESS) for cost in verdict.lowest]
                      for verdict in verdicts[task]]
            low, middle, high = np.percentile(curves, [25, 50, 75], axis=0)
            panel.fill_between(trials, low, high, step="post", color=colour, alpha=0.15, lw=0)
            panel.step(trials, middle, where="post", color=colour, ls=dashes, lw=1.8, label=label)
        panel.set_title(f"{task.name} ({task.set})\n{len(task.parameters)} parameters", size=10)
        panel.set(xscale="log", yscale="log", xlim=(1, task.budget), xlabel="trials",
                  ylim=(LEAST_EXCESS / 1.2, MOST_EXCESS * 1.2))
        marks = [mark for mark in (1, 3, 10, 30, 100) if mark <= task.budget]
        panel.set_xticks(marks, [str(mark) for mark in marks])
        panel.set_yticks([0.01, 0.1, 1, 10], ["≤1%", "10%", "100%", "≥1000%"])
        panel.yaxis.set_minor_locator(NullLocator())
        panel.spines[["top", "right"]].set_visible(False)
    for panel in panels[len(tasks):]:
        panel.remove()
    figure.supylabel("true cost above the optimum", size=10)
    figure.suptitle("The best gains tried so far: median and quartiles over seeds")
    # The legend hangs below the figure, which grows to hold it when saved.
    figure.legend(*panels[0].get_legend_handles_labels(), loc="upper center", frameon=False,
                  bbox_to_anchor=(0.5, 0), ncol=len(results), handlelength=3)
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=110, bbox_inches="tight")

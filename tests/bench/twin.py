"""The time and memory of a suggestion with the twin, as a campaign's episodes pile up. The rig is
the long pole, with four LQR weights and 3,000 samples an episode."""
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, Lab

WINDOW = 10


def main() -> None:
    print("With the twin: episodes stored, median and worst ms a suggestion, peak MiB")
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder))
        for stored in (10, 50, 100, 300):
            run = lab.start("run", ROOT / "examples/pole-wrong-model.json", "--db", "c.db", "--set",
                            "search={}", "--set", "episode.duration=15",
                            "--trials", stored + WINDOW,
                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(run.pid, 0)
            assert status == 0
            # From one trial's end to the next one's start, so with the fork and the commits.
            rows = lab.sql(
                "SELECT 86400e3*(julianday(b.started) - julianday(a.finished)), a.samples "
                "FROM attempts a JOIN attempts b ON b.attempt = a.attempt + 1 "
                f"WHERE b.trial > {stored}")
            assert max(samples for _, samples in rows) == 3000
            times = [time for time, _ in rows]
            print(f"{stored:8}{statistics.median(times):8.0f}{max(times):8.0f}"
                  f"{usage.ru_maxrss / 1024:8.1f}", flush=True)


if __name__ == "__main__":
    main()

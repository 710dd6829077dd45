"""The time and size of reports, the time that Chromium takes to open them, and what an open
dashboard costs a campaign."""
import json
import statistics
import time

from browser import Browser
from harness import ROOT, in_a_lab

RANDOM = ["--set", "search.acquisition=random", "--set", "search.max_step=0.25"]
# Its name, the example, the trials, how many of them the example's own search chooses, and options.
CASES = [("pd, with the twin", "pd", 100, 100, []),
         ("pole, 24,000 samples an episode", "pole", 100, 100, []),
         ("long pole, 4 weights, with the twin", "pole-wrong-model", 100, 30,
          ["--set", "search={}", "--set", "episode.duration=15"]),
         ("pd, with the twin", "pd", 10000, 2, []),
         ("pd, from the costs alone", "pd", 10000, 2, ["--set", "search.twin=false"])]


def seconds(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


def time_report(lab, browser, example, trials, searched, options):
    file = [ROOT / f"examples/{example}.json", "--db", "c.db"]
    if searched < trials:
        lab("run", *file, *options, *RANDOM, "--trials", trials - searched)
    lab("run", *file, *options, "--trials", trials)
    written = statistics.median(seconds(lambda: lab("report", "c.db")) for _ in range(3))
    page = lab.folder / "c.html"
    opened = []
    for _ in range(3):
        browser.driver.get("about:blank")
        opened.append(seconds(lambda: browser.open(page.as_uri())))
    return f"{written:.2f} | {page.stat().st_size / 1e6:.2f} | {statistics.median(opened):.2f}"


def time_watched(lab, browser):
    """The median seconds from one trial's start to the next, unseen and then seen."""
    lab("init", "pd")
    paces = []
    for database in ["unseen.db", "seen.db"]:
        browser.driver.get("about:blank")
        if paces:
            browser.open(lab.start("dashboard", "pd.json", "--db", database).stdout.readline())
        lab("run", "pd.json", "--db", database, "--trials", 60, "--set",
            "safety=" + json.dumps({"rest": 0.2}))
        paces.append(statistics.median(lab.column(
            "SELECT 86400*(julianday(b.started) - julianday(a.started)) FROM attempts a "
            "JOIN attempts b ON b.attempt = a.attempt + 1", database)))
    assert lab.results("seen.db") == lab.results("unseen.db")
    return paces


def main():
    browser = Browser()
    try:
        print("| campaign | trials | s to write | MB | s to open |\n|---|---|---|---|---|")
        for name, *case in CASES:
            print(f"| {name} | {case[1]:,} | {in_a_lab(time_report, browser, *case)} |", flush=True)
        print("Seconds a trial, unseen and seen: {:.3f}, {:.3f}".format(
            *in_a_lab(time_watched, browser)))
    finally:
        browser.driver.quit()


if __name__ == "__main__":
    main()

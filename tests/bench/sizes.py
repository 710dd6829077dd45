"""Times each command, socket method and call of the dashboard, at a small and a usual size and at
ten times the usual trials, parameters or samples. Then times refusals past the limits."""
import json
import resource
import statistics
import time
import urllib.request

from harness import external_campaign, in_a_lab

# Trials, parameters, and samples in an episode.
SIZES = [(10, 2, 300), (100, 4, 3000), (1000, 4, 3000), (100, 40, 3000), (100, 4, 30000)]
MEMORY_CAP = 1 << 30


def milliseconds(action, repeats=3):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        times.append(1e3 * (time.perf_counter() - began))
    return statistics.median(times)


def campaign_of(trials, parameters, samples):
    """A mass under PD control, whose two gains are each the mean of half of the parameters."""
    names = [f"g{i}" for i in range(parameters)]
    kp, kd = (f"({'+'.join(half)})/{len(half)}" for half in (names[::2], names[1::2]))
    return {
        "parameters": {name: {"min": 1, "max": 50, "scale": "log", "start": 4} for name in names},
        "rig": {"plant": "mass", "noise": 0.002, "lag": 0.03},
        "episode": {"duration": 6, "dt": 6 / samples, "references": {"r": "t >= 0.2"}},
        "controller": {"law": [f"u = {kp}*(r - y) - {kd}*v"], "outputs": ["u"]},
        "cost": "integral((y - r)^2 + 0.001*u^2)", "limits": {"y": {"max": 2}},
        "budget": {"trials": trials}}


def time_commands(lab, trials):
    def fresh(*words):
        (lab.folder / "copy.db").unlink(missing_ok=True)
        lab(*words)

    more = iter(range(trials + 1, trials + 9))
    times = {"run, one more trial": milliseconds(
        lambda: lab("run", "c.json", "--trials", next(more)))}
    for words in [["check"], ["status"], ["trials"], ["best"], ["predict", "g0=3"], ["signals", 1],
                  ["query", "SELECT * FROM trials"], ["exclude", 2], ["try", "g0=3"], ["report"],
                  ["confirm", "--repeats", 2]]:
        times[words[0]] = milliseconds(lambda: lab(words[0], "c.json", *words[1:]))
    times["backup"] = milliseconds(lambda: fresh("backup", "c.json", "copy.db"))
    times["import, a database"] = milliseconds(
        lambda: fresh("import", "c.json", "c.db", "--db", "copy.db"))
    (lab.folder / "d.csv").write_text(lab("trials", "c.json", "--csv").stdout)
    times["import, CSV"] = milliseconds(
        lambda: fresh("import", "c.json", "d.csv", "--db", "copy.db"))
    return times


def time_socket(lab, campaign):
    lab("pause", "c.json")
    _, client = lab.serve({**campaign, "budget": {"trials": 10 ** 5}})
    calls = {"status": {}, "trials": {}, "best": {}, "predict": {"points": [{"g0": 3}] * 100},
             "signals": {"trial": 1}, "query": {"sql": "SELECT * FROM trials"},
             "confirmation": {}, "exclude": {"trial": 2}, "pause": {}, "subscribe": {"topics": []}}
    return {f"socket: {name}": milliseconds(lambda: client(name, **params))
            for name, params in calls.items()}


def time_dashboard(lab, trials):
    site, token = lab.start("dashboard", "c.json").stdout.readline().strip().split("?token=")
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    calls = {"pulse": {}, "status": {}, "overview": {}, "episode": {"trial": 1}, "answer": {},
             "frame": {"after": trials, "sections": [[0], [0, 1]]}}

    def call(name, body):
        reply = browser.open(
            urllib.request.Request(site + name, body, {"Authorization": f"Bearer {token}"}))
        return call("ticket", reply.read()) if reply.status == 202 else reply.read()

    return {f"page: {name}": milliseconds(lambda: call(name, json.dumps(params).encode()))
            for name, params in calls.items()}


def time_asking(lab, campaign):
    (lab.folder / "s.csv").write_text(lab("signals", "c.json", 1).stdout)
    lab.write({**campaign, "rig": {"driver": "external", "signals": ["y", "v", "u"]}}, "e.json")
    lab("import", "e.json", "d.csv")
    asks, tells = [], []
    for _ in range(3):
        asks.append(milliseconds(lambda: lab("ask", "e.json"), 1))
        trial = lab.json("ask", file="e.json")["trial"]
        tells.append(milliseconds(lambda: lab("tell", "e.json", trial, "--signals", "s.csv"), 1))
    return {"ask": statistics.median(asks), "tell, with signals": statistics.median(tells)}


def time_size(lab, size):
    campaign = campaign_of(*size)
    lab.run(campaign, "--set", "search.acquisition=random", "--set", "search.max_step=0.25")
    return {**time_commands(lab, size[0]), **time_asking(lab, campaign),
            **time_socket(lab, campaign), **time_dashboard(lab, size[0])}


def time_refusals(lab):
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    def refusal(*words):
        ran = []
        took = milliseconds(lambda: ran.append(lab(*words, status=2, preexec_fn=capped)), 1)
        print(f"{took:6.0f} ms  {ran[0].stderr.splitlines()[0][:130]}")

    for name in ("huge.json", "huge.csv", "huge.dbc"):
        with open(lab.folder / name, "wb") as file:
            file.truncate(4 * MEMORY_CAP)
    (lab.folder / "deep.json").write_text("[" * 500000)
    (lab.folder / "long.csv").write_text("kp,kd,cost\n" + "1,2,3\n" * 10 ** 7)
    (lab.folder / "wide.csv").write_text("kp,kd,cost" + "," * 10 ** 8)
    lab.write(external_campaign(rig={"driver": "external", "signals": ["y"]}), "e.json")
    lab.write(campaign_of(1, 2, 10 ** 10), "samples.json")
    lab.write(campaign_of(1, 1000, 10), "parameters.json")
    lab("init", "odrive-can")
    for name in ("huge", "deep", "samples", "parameters"):
        refusal("check", f"{name}.json")
    refusal("check", "odrive-can.json", "--set", "rig.dbc=huge.dbc")
    for name in ("huge", "long", "wide"):
        refusal("import", "e.json", f"{name}.csv")
    lab("ask", "e.json")
    for name in ("huge.csv", "huge.json", "deep.json"):
        refusal("tell", "e.json", 1, "--cost", 1, "--signals", name)
    refusal("query", "e.json", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                               "SELECT i, zeroblob(1000) FROM n")


def main():
    columns = [in_a_lab(time_size, size) for size in SIZES]
    print("| ms | " + " | ".join(" x ".join(f"{n:,}" for n in size) for size in SIZES) + " |")
    print("|---" * (1 + len(SIZES)) + "|")
    for name in columns[0]:
        cells = (f"{column[name]:.{int(column[name] < 10)}f}" for column in columns)
        print(f"| {name} | {' | '.join(cells)} |")
    in_a_lab(time_refusals)


if __name__ == "__main__":
    main()

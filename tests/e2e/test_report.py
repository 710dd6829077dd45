"""The page as `report` writes it, in Chromium."""
import json
import math
import shutil

import pytest

from harness import BUILD, external_campaign, mass_campaign, process_campaign

MARKUP = '</script><img src=x onerror="document.title=1"><!-- &amp;'


@pytest.fixture
def page(lab, browser):
    def open_report(file="c.json"):
        lab("report", file, "-o", "page.html")
        browser.open((lab.folder / "page.html").as_uri())
        return browser
    return open_report


def trials_in(chart, series):
    return [point["trial"] for point in chart["series"].get(series, [])]


def test_a_report_tells_what_the_commands_tell(lab, page):
    lab.run(mass_campaign(budget={"trials": 30}))
    lab("try", "c.json", "kp=200", "kd=0")
    lab("exclude", "c.json", 3)
    (lab.folder / "old.csv").write_text("kp,kd,cost\n1,1,5\n")
    lab("import", "c.json", "old.csv")
    stored = (lab.folder / "c.db").read_bytes()
    browser = page()
    assert (lab.folder / "c.db").read_bytes() == stored
    assert browser.script("return performance.getEntriesByType('resource').length") == 0
    assert browser.text("#state") == "finished"
    assert not browser.texts("#abort, #try, #reason")

    best = lab.json("best")
    gain = best["gain"]["percent"]
    assert gain["low"] < gain["mean"] < gain["high"] < 100
    assert browser.text("#headline") == f"{gain['mean']:.1f}% lower cost than the start"
    assert f"{gain['low']:.1f}% to {gain['high']:.1f}%" in browser.text("#verdict")
    browser.script("navigator.clipboard.writeText = async (text) => { window.copied = text; }")
    browser.click("#copy")
    copied = dict(line.split(" = ") for line in browser.script("return copied").split("\n"))
    assert {k: float(v) for k, v in copied.items()} == pytest.approx(best["parameters"], rel=1e-5)

    y, u, v = browser.charts("#signals")
    assert [chart["y"]["title"] for chart in (y, u, v)] == ["y", "u", "v"]
    assert set(y["series"]) == {
        "start, trial 1", f"best, trial {best['trial']}", "reference", "limit"}
    assert [point["y"] for point in y["series"]["start, trial 1"]] == pytest.approx(
        lab.json("signals", 1)["y"], abs=1e-3)

    costs, = browser.charts("#costs")
    assert costs["y"]["type"] == "logarithmic" and costs["x"]["title"] == "trial"
    assert trials_in(costs, "unstable") == lab.column(
        "SELECT trial FROM trials WHERE status = 'unstable' AND NOT excluded")
    assert (trials_in(costs, "excluded"), trials_in(costs, "imported")) == ([3], [32])
    assert costs["series"]["best so far"][-1]["y"] == lab.json("status")["lowest"]["cost"]

    forecasts, = browser.charts("#forecasts")
    point = forecasts["series"]["twin"][-1]
    assert "model" in forecasts["series"] and [(point["x"], point["y"])] == lab.sql(
        "SELECT cost, value FROM attempts JOIN attempt_values USING (attempt) "
        f"WHERE name = 'twin_cost' AND trial = {point['trial']}")

    browser.choose("#along", "kp")
    browser.wait_for_axis("#line-cost", "kp")
    line, = browser.charts("#line-cost")
    assert line["x"]["type"] == "logarithmic"
    near = min(line["series"]["mean"], key=lambda p: abs(p["x"] - best["parameters"]["kp"]))
    assert near["y"] == pytest.approx(best["cost"]["mean"], rel=0.1)
    assert [(chart["x"]["type"], chart["y"]["type"]) for chart in browser.charts("#maps")] == [
        ("logarithmic", "linear")] * 4
    assert "thought unstable" in browser.text("#belief-key")


def test_the_table_sorts_and_a_click_shows_a_trials_signals(lab, page):
    lab.run(mass_campaign(search={"acquisition": "random"}, budget={"trials": 40}))
    browser = page()
    by_cost = lab.column("SELECT trial FROM trials ORDER BY cost IS NULL, cost, trial")
    browser.click("#trials th.cost button")
    assert browser.texts("#trials td:first-child") == list(map(str, by_cost[:25]))
    browser.click("#next")
    reason, = lab.column(f"SELECT reason FROM attempts WHERE trial = {by_cost[-1]}")
    assert browser.texts("#trials td.remarks")[-1] == reason
    browser.click("#trials tbody tr:last-child")
    browser.wait_for("#response-key", f"trial {by_cost[-1]}")
    assert reason in browser.text("#response-note")
    assert len(browser.charts("#maps")) == 3  # `random` has no acquisition to show


def test_p_min_sharpens_as_the_slider_moves(lab, page):
    lab("init", "pd")
    lab("run", "pd.json", "--set", 'search={"acquisition": "es"}')
    browser = page("pd.json")

    def share_near_the_optimum():
        """A long search finds it at a kp of 23. This is 30% of that range."""
        density = browser.charts("#line-minimum")[0]["series"]["p_min density"]
        assert sum(point["y"] for point in density) / len(density) == pytest.approx(1, abs=0.02)
        return sum(point["y"] for point in density if 9 < point["x"] < 55) / len(density)

    browser.choose("#along", "kp")
    browser.wait_for_axis("#line-minimum", "kp")
    assert share_near_the_optimum() > 0.8
    browser.find("#step")[0].send_keys(browser.HOME)
    browser.wait_for("#step-name", "after trial 1 of 25")
    assert share_near_the_optimum() < 0.4


def test_constraints_narrowed_ranges_and_few_steps(lab, page):
    campaign = mass_campaign(constraints={"over": {"max": 0.01}}, budget={"trials": 25})
    campaign["parameters"]["kd"] = {"min": 2, "max": 8, "step": 2, "start": 4}
    lab.run(campaign)
    lab("try", "c.json", "kp=12", "kd=2")
    lab("try", "c.json", "kp=100", "kd=8")
    lab("run", "c.json", "--set", "parameters.kp.max=50")
    browser = page()
    assert "over up to 0.01" in browser.text("#facts") and "as of" in browser.text("#written")
    assert "thought to miss a constraint" in browser.text("#belief-key")
    chart = browser.charts("#maps")[0]
    assert 26 in trials_in(chart, "missed a constraint") and chart["y"]["ticks"] == list("2468")
    assert all(point["x"] <= 50 for series in chart["series"].values() for point in series)
    browser.click("#next")
    assert "outside the ranges" in browser.texts("#trials td.remarks")[-1]


def test_a_dropout_is_marked_and_close_costs_are_told_apart(lab, page):
    lab.write(external_campaign(rig={"driver": "external", "signals": ["y"]}))
    for trial, cost in [(1, -5000.12), (2, -5000.34)]:
        lab("ask", "c.json")
        lab("tell", "c.json", trial, f"--cost={cost}", "--signals",
            '{"t": [0, 1, 2, 3], "y": [1, 2, null, 4]}')
    browser = page()
    assert browser.texts("#trials td.cost") == ["-5000.12", "-5000.34"]
    assert browser.text("#headline") == "Trial 2 is the best so far"
    lapse = browser.charts("#signals")[0]["series"]["not finite"][0]
    assert lapse["x"] == pytest.approx(2, abs=0.01)


def test_no_trials(lab, page):
    lab.write(mass_campaign())
    browser = page()
    assert (browser.text("#state"), browser.text("#verdict")) == (
        "not started", "Nothing has been run.")
    assert browser.charts("main") == [] and sorted(lab.files()) == ["c.json", "page.html"]


def test_one_trial(lab, page):
    lab.run(mass_campaign(), "--trials", 1)
    browser = page()
    assert "only 1 completed trial" in browser.text("#warnings")
    assert "start and best, trial 1" in browser.text("#response-key")
    assert not browser.texts("#stepper, #importance")


def test_only_unstable_trials(lab, page):
    lab.run(mass_campaign(limits={"y": {"max": 0.001}}))
    browser = page()
    assert browser.text("#headline") == "No gains to recommend"
    assert trials_in(browser.charts("#costs")[0], "unstable") == [1, 2, 3, 4, 5, 6]
    assert "no model" in browser.text("#belief-note") and browser.charts("#signals")


def test_one_parameter_and_negative_costs(lab, page):
    lab.write(external_campaign(parameters={"k": {"min": -1, "max": 1}}))
    (lab.folder / "d.csv").write_text(
        "k,cost\n" + "".join(f"{k / 5},{(k / 5 - 0.2) ** 2 - 1}\n" for k in range(-5, 6)))
    lab("import", "c.json", "d.csv")
    browser = page()
    assert browser.charts("#maps") == [] and "no signals" in browser.text("#response-note")
    mean = browser.charts("#line-cost")[0]["series"]["mean"]
    assert min(mean, key=lambda point: point["y"]) == pytest.approx({"x": 0.2, "y": -1}, abs=0.06)


def test_twenty_parameters_of_which_two_matter(lab, page):
    names = [f"g{i}" for i in range(20)]
    lab.write(external_campaign(parameters={name: {"min": 0, "max": 1} for name in names}))
    points = [[math.sqrt(2 + 3.1 * i) * row % 1 for i in range(20)] for row in range(1, 101)]
    (lab.folder / "d.csv").write_text(",".join([*names, "cost\n"]) + "".join(
        ",".join(map(str, [*x, 1 + 3 * (x[7] - 0.3) ** 2 + x[13]])) + "\n" for x in points))
    lab("import", "c.json", "d.csv")
    browser = page()
    assert set(browser.charts("#importance")[0]["y"]["ticks"][:2]) == {"g7 ", "g13 "}
    assert {(c["x"]["title"], c["y"]["title"]) for c in browser.charts("#maps")} == {("g7", "g13")}
    browser.choose("#across", "g13")
    browser.wait_for_axis("#maps", "g13")
    assert (lab.folder / "page.html").stat().st_size < 2e6
    browser.emulate(width=360, scheme="dark")
    browser.open(browser.driver.current_url)
    assert browser.script("return document.documentElement.scrollWidth") == 360


def test_choices_are_named_and_users_text_stays_text(lab, page):
    failure = json.dumps({"status": "unstable", "message": MARKUP})
    lab.run(process_campaign({"3": [failure]}, budget={"trials": 14}, parameters={
        "k": {"choices": [0.1, 0.3, 2], "start": 2},
        "mode": {"choices": ["<b>slow", "fast"], "start": "fast"}}))
    lab("exclude", "c.json", 2, "--reason", MARKUP)
    shutil.copy(lab.folder / "c.db", lab.folder / "<i>rig.db")
    browser = page("<i>rig.db")
    assert browser.text("#name") == "<i>rig" and not browser.find("img, #name i, td b")
    assert browser.texts("#trials td.remarks")[1:3] == ["excluded: " + MARKUP, MARKUP]
    chart = browser.charts("#maps")[0]
    assert (chart["x"]["ticks"], chart["y"]["ticks"]) == (["0.1", "0.3", "2"], ["<b>slow", "fast"])
    browser.choose("#along", "k")
    browser.wait_for_axis("#line-minimum", "k")
    chances = browser.charts("#line-minimum")[0]["series"]["p_min"]
    assert chances[-1]["y"] < 0.05 and sum(chances[i]["y"] for i in (0, 60, -1)) == pytest.approx(
        1, abs=0.02)


def test_a_long_episode_is_thinned_and_keeps_a_peak_of_one_sample(lab, page):
    lab.run(mass_campaign(budget={"trials": 1}, episode={
        "duration": 300, "dt": 0.001,
        "references": {"r": 1, "blip": "7*(abs(t - 123.456) < 5e-4)"}}))
    blip = page().charts("#signals")[-1]["series"]["start and best, trial 1"]
    assert len(blip) <= 2000
    assert max(blip, key=lambda point: point["y"]) == pytest.approx({"x": 123.456, "y": 7}, abs=0.3)


def test_the_trials_are_shown_though_the_models_plugin_is_gone(lab, page):
    (lab.folder / "own").mkdir()
    shutil.copy(BUILD / "lib/gaintune/se.so", lab.folder / "own/mine.so")
    lab.run(mass_campaign(search={"kernel": "mine"}, plugin_path="own"))
    shutil.rmtree(lab.folder / "own")
    browser = page()
    assert 'kernel named "mine"' in browser.text("#verdict") and browser.charts("#costs")


def test_a_report_replaces_only_a_report(lab):
    lab.run(mass_campaign())
    before = lab.files()
    for name in ["c.db", "c.json", ".", "absent/c.html", ""]:
        lab("report", "c.json", "-o", name, status=2)
    assert lab.files() == before
    assert lab("report", "c.json").stdout == lab("report", "c.db").stdout
    assert (lab.folder / "c.html").exists()

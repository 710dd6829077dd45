"""Getting at the results, and editing the cost that they were scored by."""
import csv
import io
import random
import re

import numpy as np
import pytest

from harness import ROOT, external_campaign, mass_campaign, process_campaign

RANDOM = {"acquisition": "random"}


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def test_csv_has_the_views_rows_to_the_bit(lab):
    lab.run(mass_campaign(search=RANDOM))
    header, *rows = rows_of(lab("trials", "c.json", "--csv").stdout)
    assert header == lab.column("SELECT name FROM pragma_table_info('trials')")
    expected = lab.sql("SELECT * FROM trials")
    assert [tuple(None if cell == "" else type(value)(cell) for cell, value in zip(row, theirs))
            for row, theirs in zip(rows, expected)] == expected
    assert rows_of(lab("query", "c.db", "SELECT * FROM trials", "--csv").stdout) == [header, *rows]


def test_text_stays_text_in_a_spreadsheet(lab):
    word = '=cmd|"a,b"'
    lab.write(external_campaign(parameters={"mode": {"choices": [word, "b"], "start": word}}))
    lab("ask", "c.json")
    lab("tell", "c.json", 1, "--cost", -2)
    text = lab("trials", "c.json", "--csv").stdout
    assert rows_of(text)[1] == ["1", "completed", "-2", "1", "0", "start", "'" + word]
    (lab.folder / "out.csv").write_text(text)
    assert lab.json("import", "out.csv")["duplicates"] == 1


def test_signals_of_a_long_episode_come_whole(lab):
    lab.run(mass_campaign(episode={"duration": 120, "dt": 0.001, "references": {"r": 1}}),
            "--trials", 1)
    assert lab.column("SELECT max(part) FROM signals") == [1]
    header, *rows = rows_of(lab("signals", "c.json", 1).stdout)
    assert header == ["t", "y", "v", "r", "u"]
    stored = b"".join(lab.column("SELECT data FROM signals WHERE name = 'y' ORDER BY part"))
    assert np.array([row[1] for row in rows], float).tobytes() == stored
    assert "there is no trial 2" in lab("signals", "c.json", 2, status=2).stderr


def test_a_query_only_reads(lab):
    lab.run(mass_campaign())
    before = lab.files()
    for sql, message in [
        ("DELETE FROM attempts", "may only read"), ("VACUUM INTO 'x.db'", "may only read"),
        ("ATTACH 'x.db' AS x", "may only read"), ("PRAGMA journal_mode = WAL", "may only read"),
        ("PRAGMA user_version = 9", "may only read"), ("CREATE TEMP TABLE x (y)", "may only read"),
        ("SELECT load_extension('x')", "not authorized"), ("BEGIN EXCLUSIVE", "may only read"),
        ("SELECT 1; DROP VIEW trials", "one SQL statement"), ("", "one SQL statement"),
        ("SELECT kpp FROM trials", "no such column: kpp"),
        ("SELECT zeroblob(1e9)", "too big"),
    ]:
        assert message in lab("query", "c.json", sql, status=2).stderr, sql
    assert lab.files() == before
    assert lab.json("query", "SELECT value, x'0aff', NULL FROM json_each('[7]'); -- fine")[
        "rows"] == [[7, "0aff", None]]


def test_the_queries_in_the_manual_run_and_find_rows(lab):
    lab.run(mass_campaign(search=RANDOM, budget={"trials": 12}))
    lab("exclude", "c.json", 2, "--reason", "bumped")
    lab("run", "c.db", "--set", "cost=integral(abs(y - r))")
    manual = (ROOT / "docs/database.md").read_text()
    queries = re.findall(r"```sql\n(.*?)```", manual, re.S)
    assert len(queries) > 4
    for query in queries:
        assert lab.json("query", query)["rows"] == [list(row) for row in lab.sql(query)] != []

    (lab.folder / "c.db").rename(lab.folder / "pd.db")
    script = re.search(r"```python\n(.*?)```", manual, re.S)[1] + "print(len(t), len(y))"
    assert lab.shell("/usr/bin/python3", "-c", script) == "60 60\n"
    for table, column in lab.sql("SELECT t.name, c.name FROM sqlite_master t, "
                                 "pragma_table_info(t.name) c WHERE t.type = 'table'", "pd.db"):
        assert f"`{table}`" in manual and f"`{column}`" in manual


def test_a_backup_of_a_live_run_is_whole_and_goes_on_by_itself(lab):
    engine, client = lab.serve(process_campaign({"3": "hold"}))
    lab.wait_for_attempt(3)
    (lab.folder / "safe").mkdir()
    lab("backup", "c.json", "safe/copy.db")
    assert [path.name for path in (lab.folder / "safe").iterdir()] == ["copy.db"]
    assert lab.column("PRAGMA journal_mode", "safe/copy.db") == ["delete"]
    for target, message in [("safe/copy.db", "overwrites nothing"), ("c.db", "own database"),
                            ("gone/copy.db", "No such file")]:
        assert message in lab("backup", "c.json", target, status=2).stderr
    assert "not running" in lab("abort", "safe/copy.db", status=1).stderr
    lab.release()
    lab.finish(engine)
    lab("run", "safe/copy.db")
    assert lab.results("safe/copy.db")[0] == lab.results()[0]


def test_predict_agrees_with_best_and_knows_where_it_is_unstable(lab):
    lab.run(mass_campaign(search=RANDOM, budget={"trials": 40}))
    best = lab.json("best")
    at_best, = lab.json("predict", *(f"{k}={v}" for k, v in best["parameters"].items()))
    assert at_best["cost"] == pytest.approx(best["cost"])
    assert at_best["unstable"] < 0.2 and lab.json("predict", "kp=200", "kd=0")[0]["unstable"] > 0.6
    assert "must be from 0.5 to 200" in lab("predict", "c.json", "kp=999", status=2).stderr


EDITS = {"cost": "integral(abs(y - r)) + worst", "metrics": {"worst": "peak(abs(u))"},
         "constraints": {"worst": {"max": 5}}}


def test_an_edited_cost_gives_what_a_fresh_campaign_would(lab):
    lab.run(mass_campaign(search=RANDOM, budget={"trials": 12}, **EDITS), "--db", "fresh.db")
    lab.run(mass_campaign(search=RANDOM, budget={"trials": 10}))
    before = lab.results()
    lab.write(mass_campaign(search=RANDOM, budget={"trials": 12}, **EDITS))
    assert "will be worked out again" in lab("check", "c.json").stdout and lab.results() == before
    assert "have been worked out again" in lab("run", "c.json").stderr
    assert lab.results() == lab.results("fresh.db")
    assert set(lab.column("SELECT feasible FROM trials WHERE cost")) == {0, 1}
    assert lab.column("SELECT cost FROM earlier_costs") == [
        row[2] for row in before[0] if row[2] is not None]


def test_a_cost_that_was_not_finite_can_be_mended(lab):
    lab.run(mass_campaign(search=RANDOM, cost="log(mean(y) - 5)"), "--trials", 1)
    assert lab.attempts() == [(1, "unstable")]
    lab("run", "c.db", "--set", "cost=mean(y)")
    assert lab.attempts() == [(1, "completed")]


def test_an_edited_cost_applies_to_a_finished_physical_rig_without_touching_it(lab):
    lab.run(process_campaign(rig={"physical": True}))
    events = lab.events()
    lab("run", "c.json", "--set", "cost=7*mean(y)")
    assert lab.column("SELECT cost FROM trials") == [7] * 4 and lab.events() == events
    assert "the rig's own cost was not kept" in lab("run", "c.json", status=2).stderr


def test_results_with_no_signals_stand_in_the_way_of_a_new_cost_until_excluded(lab):
    lab.run(mass_campaign())
    (lab.folder / "old.csv").write_text("kp,kd,cost\n3,3,0.5\n")
    lab("import", "c.json", "old.csv")
    lab("run", "c.json", "--set", "metrics.end=final(y)")
    edit = ["run", "c.json", "--set", "cost=mean(y)"]
    assert "trial 7: no signals are stored" in lab(*edit, status=2).stderr
    lab("exclude", "c.json", 7)
    lab(*edit)
    assert "must stay excluded" in lab("exclude", "c.json", 7, "--undo", status=2).stderr


def test_a_widened_range_brings_old_trials_back(lab):
    lab.run(mass_campaign(budget={"trials": 12}))
    best = lab.json("best")
    lab("run", "c.json", "--set", f"parameters.kp.max={best['parameters']['kp'] * 0.99}")
    assert lab.json("best")["trial"] != best["trial"]
    lab("run", "c.json")
    assert lab.json("best")["trial"] == best["trial"]
    assert lab.column("SELECT count(*) FROM revisions") == [3]


def test_the_start_is_judged_by_its_own_readings(lab):
    lab.run(mass_campaign(budget={"trials": 15}))
    lab("try", "c.json")
    start = lab.json("best")["baseline"]["cost"]
    readings = lab.column("SELECT cost FROM trials WHERE kp = 2 AND kd = 4")
    assert len(readings) == 2 and start["mean"] == pytest.approx(sum(readings) / 2)
    assert start["low"] < min(readings) and max(readings) < start["high"]


def test_gains_that_meet_a_noisy_constraint_only_on_average_are_passed_over(lab):
    lab.write({"parameters": {"k": {"min": 0, "max": 1}}, "rig": {"driver": "external"},
               "constraints": {"amps": {"max": 10}}})
    chance = random.Random(1)
    rows = [(k, 2 - k + chance.gauss(0, 0.001), 9.6 + 0.4 * k + chance.gauss(0, 0.08))
            for k in (0.1, 0.5, 0.92) for _ in range(30)]
    (lab.folder / "d.csv").write_text("k,cost,amps\n" + "".join("%r,%r,%r\n" % row for row in rows))
    lab("import", "c.json", "d.csv")
    assert lab.column("SELECT avg(feasible) FROM trials WHERE k > 0.9")[0] < 0.8
    assert lab.json("best")["parameters"] == {"k": 0.5}

import json
import os
import pty
import re
import shutil
import subprocess

import pytest

from harness import BUILD, FAULTY_PLUGINS, mass_campaign, process_campaign


def improvement(best):
    return 1 - best["cost"]["mean"] / best["baseline"]["cost"]["mean"]


@pytest.mark.parametrize("name", ["pd", "pole", "tanks", "python-rig"])
def test_an_example_ends_well_below_its_start(lab, name):
    lab("init", name)
    assert "is here already" in lab("init", name, status=2).stderr
    ran = lab("run", f"{name}.json")
    best = lab.json("best", file=f"{name}.db")
    assert improvement(best) > 0.2
    assert best["cost"]["low"] < best["cost"]["mean"] < best["cost"]["high"]
    assert f"{improvement(best):.1%} lower than at the start" in ran.stdout


def test_the_wrong_model_starts_unstable_and_ends_stable(lab):
    lab("init", "pole-wrong-model")
    # On about one seed in ten, Entropy Search is still on a plateau when the budget is spent.
    bests = [lab.json("run", "--seed", seed, "--db", f"{seed}.db", file="pole-wrong-model.json")
             for seed in (1, 2, 3)]
    assert {best["baseline"]["status"] for best in bests} == {"unstable"}
    assert list(bests[0]["gains"]) == ["f1", "f2", "f3", "f4"]
    assert sorted(best["cost"]["mean"] for best in bests)[1] < 0.07


def test_progress_is_plain_lines_in_a_pipe_and_redrawn_on_a_terminal(lab):
    lines = lab.run(mass_campaign()).stderr.splitlines()
    assert re.fullmatch(r"trial 1/6  kp=2 +kd=4 +cost (\S+) +best \1 +\d+ s left", lines[1])
    assert not any(c in "".join(lines) for c in "\r\x1b")

    ours, theirs = pty.openpty()
    lab("run", "c.json", "--trials", 7, stderr=theirs)
    assert re.search(rb"trial 7/7 .*running.*\r\x1b\[Ktrial 7/7", os.read(ours, 9999))


def test_tables_json_and_sql_tell_the_same(lab):
    lab.write(mass_campaign())
    assert lab.json("status")["state"] == "new" and lab.json("trials") == []
    lab("best", "c.json", status=1)
    assert list(lab.files()) == ["c.json"]

    lab("run", "c.json")
    before = lab.files()
    trials = lab.json("trials")
    assert [(t["trial"], t["cost"], *t["parameters"].values(), t["metrics"]["over"])
            for t in trials] == lab.sql("SELECT trial, cost, kp, kd, over FROM trials")
    table = [line.split() for line in lab("trials", "c.db").stdout.splitlines()]
    assert table[0] == ["trial", "status", "cost", "kp", "kd", "over"]
    assert float(table[3][2]) == pytest.approx(trials[2]["cost"], rel=1e-5)
    assert re.search(r"state +finished.*\ntrials +6 of 6", lab("status", "c.json").stdout)
    assert lab.files() == before


def test_a_campaign_can_be_moved_with_its_database(lab):
    (lab.folder / "old").mkdir()
    lab.write(process_campaign(), "old/c.json")
    lab("run", "old/c.json", "--trials", 2)
    shutil.move(lab.folder / "old", lab.folder / "new")
    lab("run", "new/c.db", "--trials", 3)
    assert '"attempt": 3' in (lab.folder / "new/rig.log").read_text()


def test_narrowed_ranges_are_recorded_and_obeyed(lab):
    lab.run(mass_campaign(budget={"trials": 10}))
    ran = lab("run", "c.json", "--trials", 14, "--set", "parameters.kd.max=2")
    assert "parameters.kd.max was 20, and is now 2" in ran.stderr
    assert lab.column("SELECT max(kd) FROM trials WHERE trial > 10")[0] <= 2
    assert lab.json("best")["parameters"]["kd"] <= 2
    assert lab.column("SELECT count(*) FROM revisions") == [2]


def test_a_campaign_with_no_result_yet_may_change_in_any_way(lab):
    lab.run(process_campaign({"*": "exit"}), status=1)
    lab.run(mass_campaign())
    assert lab.sql("SELECT trial, origin, kp FROM trials")[0] == (1, "start", 2)


ZERO = ['{"signals": {"y": [1]}}', '{"status": "completed", "cost": 0.001}']


def test_a_bad_reading_can_be_withdrawn_and_restored(lab):
    lab.run(process_campaign({"2": ZERO}))
    misled = lab.json("best")
    assert misled["cost"]["mean"] < 0.9
    lab("exclude", "c.json", 2, "--reason", "sensor unplugged")
    assert lab.json("best")["cost"]["mean"] > 0.9
    assert lab.sql("SELECT cost FROM trials WHERE excluded") == [(0.001,)]
    assert "excluded: sensor unplugged" in lab("trials", "c.json").stdout
    lab("exclude", "c.json", 2, "--undo")
    assert lab.json("best") == misled
    assert "there is no trial 9" in lab("exclude", "c.json", 9, status=2).stderr
    assert sorted(lab.files()) == ["c.db", "c.json", "rig.log"]


def test_a_running_campaign_is_asked_to_exclude_and_its_search_forgets(lab):
    def last_trial(database, cost):
        (lab.folder / "release").unlink(missing_ok=True)
        (lab.folder / "rig.log").unlink(missing_ok=True)
        reading = [ZERO[0], json.dumps({"status": "completed", "cost": cost})]
        lab.write(process_campaign({"2": reading, "3": "hold"}, budget={"trials": 5},
                                   search={"acquisition": "ei", "initial": 3}))
        engine = lab.start("run", "c.json", "--db", database)
        lab.wait_for_attempt(3)
        assert lab.json("exclude", 2, "--db", database)["excluded"]
        lab("exclude", "c.json", 9, "--db", database, status=2)
        (lab.folder / "release").touch()
        lab.finish(engine)
        return lab.sql("SELECT k, origin FROM trials WHERE trial = 5", database)

    assert last_trial("a.db", 0.001) == last_trial("b.db", 1000)


def test_plugins_are_listed_with_settings_signals_and_faults(lab):
    ran = lab("plugins", "--json", env={"GAINTUNE_PLUGIN_PATH": str(FAULTY_PLUGINS)})
    found = {entry["name"]: entry for entry in json.loads(ran.stdout)}
    assert [found[name]["kind"] for name in ("se", "es", "pole", "process", "future")] == [
        "kernel", "acquisition", "plant", "driver", "unusable"]
    assert found["mass"]["signals"] == ["y", "v"]
    assert re.search(r"representers +50", lab("plugins", "es").stdout)


def test_each_plugin_exports_one_symbol():
    libraries = list((BUILD / "lib/gaintune").glob("*.so"))
    assert libraries
    for library in libraries:
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
        assert symbols.split()[2::3] == ["gaintune_plugin"]

"""Bad input gets one clear message and exit status 2, and changes nothing."""
import json
import shutil
import sqlite3

import pytest

from harness import FAULTY_PLUGINS, mass_campaign

LQR = {"A": [[1, 0.1], [0, 1]], "B": [[0], [0.1]], "Q": ["kp", 1], "R": [1], "gains": [["f", "g"]]}


def check_refused(lab, message, *words, commands=("run", "check")):
    before = lab.files()
    for command in commands:
        ran = lab(command, *(words or ["c.json"]), status=2)
        assert message in ran.stderr
        assert ran.stderr.count("gaintune: ") == 1 and ran.stdout == ""
    assert lab.files() == before


@pytest.mark.parametrize("path, value, message", [
    ("budjet", {}, 'c.json: budjet: unknown key; did you mean "budget"?'),
    ("parameters.kp.Max", 1, 'parameters.kp.Max: unknown key; did you mean "max"?'),
    ("rig.mas", 1, 'rig.mas: unknown key; did you mean "mass"?'),
    ("rig.mass", "1,5", 'rig.mass: must be a number, not the text "1,5"'),
    ("rig.mass", -1, "rig.mass: must be above 0, not -1"),
    ("rig", {}, 'give either "plant"'),
    ("rig", {"plant": "pole"}, "rig.filter: must be below half the sampling rate"),
    ("rig", {"driver": "process", "command": ["no-such-rig"]}, 'find the program "no-such-rig"'),
    ("rig.plant", "mas", 'no plant named "mas"; did you mean "mass"?'),
    ("rig.plant", "se", "is of the kind kernel, not plant"),
    ("rig.plant", "future", "version 99 of the plugin interface, and this program has version 1"),
    ("rig.plant", "hollow", "leaves out something"),
    ("rig.plant", "unbound", "cannot be loaded: undefined symbol: nowhere"),
    ("search", {"acquisition": "entropy"}, 'search.acquisition: no acquisition named "entropy"'),
    ("search", {"acquisition": {"name": "es", "representer": 9}}, 'did you mean "representers"?'),
    ("budget.trials", 13.7, "must be a whole number from 1 to 1000000, not 13.7"),
    ("parameters.kp.min", 0, "parameters.kp.min: must be above 0 on a log scale"),
    ("parameters.kd.max", 0, 'parameters.kd: "min" (0) must be below "max" (0)'),
    ("parameters.kd.start", 21, "parameters.kd.start: must be from 0 to 20, not 21"),
    ("parameters.kd.step", 3, "in steps of 3, not 4"),
    ("parameters.kd.start", None, '"kd" lacks it'),
    ("parameters.Kp", {"min": 0, "max": 1, "start": 0}, "names ignore case"),
    ("parameters.cost", {"min": 0, "max": 1, "start": 0}, "a column of the trials table"),
    ("metrics.y", "1", '"y" cannot be a metric, since "y" is a signal of the rig'),
    ("controller.law", ["u = kq*y"], 'controller.law[0]: in "u = kq*y": unknown name "kq"'),
    ("controller.law", ["kp = 1", "u = 0"], '"kp" cannot be assigned by the law'),
    ("controller.law", ["u = r \u2212 y"], "retype what is not ASCII"),
    ("controller.law", ["w = 1"], 'assigns the output "u"'),
    ("controller.lqr", {**LQR, "B": [[1], [0]]}, "stabilisable: no input reaches its mode at 1"),
    ("controller.lqr", {**LQR, "Q": ["kp - 3", 1]}, "at kp = 2, kd = 4: Q is not positive"),
    ("controller.lqr", {**LQR, "Q": [1]}, 'controller.lqr.Q: has 1 entries, but "gains" calls'),
    ("cost", "y^2", '"y" changes with each sample'),
    ("cost", "mean(y - mean(y))", "cannot be used for each sample"),
    ("cost", None, '"cost" is missing'),
    ("limits.z", {"max": 1}, "limits.z: no such signal"),
    ("constraints", {"ovr": {"max": 1}}, 'no such metric; did you mean "over"?'),
    ("episode.dt", 1e-9, "the limit is 1000000000"),
])
def test_a_bad_campaign(lab, path, value, message):
    campaign = place = mass_campaign(plugin_path=[str(FAULTY_PLUGINS)])
    *parents, key = path.split(".")
    for parent in parents:
        place = place[parent]
    place[key] = value
    lab.write(campaign)
    check_refused(lab, message)


@pytest.mark.parametrize("content, message", [
    (b"", "line 1, column 1"),
    (b'{"seed": 1,\n "rig": {"a": 1, "a": 2}}', "rig.a: this key is given twice"),
    (b'{"seed": 1,\n}', "line 2, column 1: no comma may follow the last item"),
    (b'{"seed": 0,5}', "decimals take a point"),
    ("{}".encode("utf-16"), "save the file as UTF-8"),
    (b"[" * 100000, "nested over 32"),
    (b" " * 2000000, "1 MiB at most"),
    (b"[]", "must be an object, not a list"),
], ids=range(8))
def test_a_file_that_is_no_campaign(lab, content, message):
    (lab.folder / "c.json").write_bytes(content)
    check_refused(lab, message)


def test_a_file_as_windows_saves_it_is_the_same_campaign(lab):
    lab.run(mass_campaign(), "--db", "clean.db")
    text = "// 20 \xb0C\n" + json.dumps(mass_campaign(), indent="\t")
    saved = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("cp1252")
    (lab.folder / "c.json").write_bytes(saved)
    lab("run", "c.json")
    assert lab.results() == lab.results("clean.db")


def test_bad_usage(lab):
    lab.write(mass_campaign())
    check_refused(lab, "there is no file d.json", "d.json", commands=["run", "status"])
    check_refused(lab, 'did you mean "--trials"?', "c.json", "--trails", 3)
    check_refused(lab, "--trials must be a whole number", "c.json", "--trials", "3x")
    check_refused(lab, "expected KEY=VALUE", "c.json", "--set", "rig.mass")
    check_refused(lab, "there is no folder gone", "c.json", "--db", "gone/c.db")
    check_refused(lab, "cannot listen on", "c.json", "--socket", "c.json", commands=["run"])
    check_refused(lab, 'did you mean "status"?', commands=["stats"])


def test_plugins_come_from_the_named_folders_and_never_from_here(lab):
    shutil.copy(FAULTY_PLUGINS / "future.so", lab.folder / "mass.so")
    lab.write(mass_campaign())
    lab("check", "c.json", env={"GAINTUNE_PLUGIN_PATH": ":"})
    ran = lab("check", "c.json", env={"GAINTUNE_PLUGIN_PATH": str(lab.folder)}, status=2)
    assert "version 99" in ran.stderr


@pytest.mark.parametrize("keep", [100, 3000])
def test_a_plugin_that_was_cut_short(lab, keep):
    (lab.folder / "cut.so").write_bytes((FAULTY_PLUGINS / "faulty_plant.so").read_bytes()[:keep])
    lab.write(mass_campaign(plugin_path=".", rig={"plant": "cut"}))
    check_refused(lab, "plugin")


EVERY_COMMAND = ["run", "check", "status", "best", "trials"]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_another_programs_database(lab, journal):
    lab.write(mass_campaign())
    database = sqlite3.connect(lab.folder / "c.db")
    database.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE trials (x)")
    database.close()
    check_refused(lab, "c.db is another program's SQLite database", commands=EVERY_COMMAND)


def test_a_file_that_is_no_database(lab):
    lab.write(mass_campaign())
    (lab.folder / "c.db").write_text("my notes\n" * 100)
    check_refused(lab, "c.db: file is not a database", commands=EVERY_COMMAND)


def test_a_newer_database(lab):
    lab.run(mass_campaign())
    lab.sql("PRAGMA user_version = 70")
    check_refused(lab, "format version 70, and this gaintune supports up to version 1",
                  commands=EVERY_COMMAND)


@pytest.mark.parametrize("change, message", [
    ("seed=2", "seed: was 1, is now 2"),
    ("rig.mass=2", "rig.mass: was nothing, is now 2"),
    ("episode.duration=4", "episode.duration: was 3, is now 4"),
    ('parameters.ki={"min": 0, "max": 1, "start": 0}', "parameters.ki.min: was nothing"),
])
def test_an_edit_that_makes_old_results_incomparable(lab, change, message):
    lab.run(mass_campaign())
    check_refused(lab, message, "c.json", "--trials", 9, "--set", change)

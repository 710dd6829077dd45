import random

import pandas
import pytest

from harness import ROOT, bowl, external_campaign, mass_campaign, process_campaign

CLEAN = "kp,kd,cost\n2.5,0.125,1234.5\n3,4,-0.75\n9.5,0.5,nan\n"
ROWS = [(2.5, 0.125, "completed", 1234.5), (3, 4, "completed", -0.75), (9.5, 0.5, "unstable", None)]


def imported(lab, content, *words, status=0):
    if not (lab.folder / "c.json").exists():
        lab.write(external_campaign())
    (lab.folder / "d.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return lab("import", "c.json", "d.csv", *words, status=status)


def rows(lab):
    return lab.sql("SELECT kp, kd, status, cost FROM trials")


@pytest.mark.parametrize("content", [
    CLEAN,
    "\ufeff" + CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r").strip(),
    CLEAN.replace(",", "\t").encode("utf-16"),
    "sep=;\nKP;Kd;Cost\nV/m;-;J\n2,5;0,125;1.234,5\n3;4;\u22120,75\n9,5;0,5;#N/A\n",
    'kp,kd,cost\n"2,5","0,125","1\u00a0234,5"\n3,4,"-0,75"\n"9,5","0,5",unstable\n',
    ('Rig 2, 20 \xb0C, 5" wheel,,\n,,\nNotes,Cost [J], kd ,Kp (V/rad)\n"a, ""b""\nc","1,234.5",'
     ".125,+2.5\n,,,\n\n,-7.5E-1,4.0,3\n,,0.5,9.5\nExported by hand\n").encode("cp1252"),
    "# kp,kd,cost\n2.5,0.125,1234.5\n# kp,kd,cost\n3,4,-0.75,,\n9.5,0.5,inf\n",
], ids=range(8))
def test_a_table_as_people_save_it(lab, content):
    imported(lab, content)
    assert rows(lab) == ROWS
    assert "3 were here already" in imported(lab, CLEAN).stdout


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ",", "index": False}])
def test_what_pandas_writes_and_reads(lab, options):
    frame = pandas.DataFrame({"kp": [1 / 3, 2e-7, 5], "kd": [0.1 + 0.2, 7, 1],
                              "cost": [1e22, 2 / 7, None]})
    imported(lab, frame.to_csv(**options))
    (lab.folder / "out.csv").write_text(lab("trials", "c.json", "--csv").stdout)
    back = pandas.read_csv(lab.folder / "out.csv", float_precision="round_trip")
    assert back[frame.columns].equals(frame)
    assert "3 were here already" in imported(lab, frame.to_csv(float_format="%.15g")).stdout


def test_optunas_trials_dataframe(lab):
    """The file is what Optuna wrote for a study of five trials, with to_csv()."""
    lab.write(external_campaign(constraints={"over": {"max": 0.5}}))
    shown = imported(lab, (ROOT / "tests/e2e/optuna.csv").read_text()).stdout
    assert lab.sql("SELECT status, cost, feasible, over FROM trials") == [
        ("completed", 3.5, 1, 0.25), ("unstable", None, 0, None), ("completed", 1.25, 0, 0.75)]
    assert "row 4: passed over, since its status is PRUNED" in shown
    assert "row 3: it failed, and so counts as unstable" in shown


@pytest.mark.parametrize("content, messages", [
    ("kp,kd,cost\n1,1,1\n\nx,1,1\n1,,1\n1,5,1,5,2\n1,1\n1,1,5%\n1e9,1,1\n",
     ['row 4: kp: "x" is not a number', "row 5: kd is empty", "row 6: has 5 cells",
      "row 7: has 2 cells", 'row 8: cost: "5%"', "row 9: kp = 1000000000 is far from its range"]),
    ("kp;kd;cost\n1;2;1.234\n", ['row 2: cost: "1.234" could be 1.234 or 1234', "--decimal"]),
    ("title\nkp,k_d,cost\n1,1,1\n", ["no column is headed kd; row 2 has: kp, k_d, cost"]),
    ("kp,kd,cost,KD\n1,1,1,2\n", ["two columns are headed kd"]),
    ("kp,kd,cost,status\n1,1,1,good?\n", ['row 2: the status "good?" is unknown']),
    ('kp,kd,cost\n1,1,1\n"1,1,1\n2,2,2\n', ["row 3: a quotation begins, and never ends"]),
    ("kp,kd,cost\n" + "x,1,1\n" * 100, ["row 21:", "and 80 more"]),
    ("kp,kd,cost\n", ["has a header, and no rows"]),
    ("kp,kd,cost\n1,1,\n2,2,\n", ["no row has a cost"]),
    ("", ["is empty"]),
    (b"PK\x03\x04\x00\x00", ["save it as CSV"]),
], ids=range(11))
def test_a_bad_file_imports_nothing(lab, content, messages):
    complaint = imported(lab, content, status=2).stderr
    assert all(message in complaint for message in messages), complaint
    assert sorted(lab.files()) == ["c.json", "d.csv"]


def test_options_settle_what_a_file_leaves_open(lab):
    imported(lab, "P;kd;J\n1;2;1.234\n", "--decimal", ",", "--column", "kp=P", "--column", "cost=J")
    assert rows(lab) == [(1, 2, "completed", 1234)]


def test_a_reading_taken_twice_is_kept_twice_and_only_new_rows_are_added(lab):
    twice = "kp,kd,cost\n1,1,5\n1,1,5\n"
    imported(lab, twice)
    shown = imported(lab, twice + "1,1,5\n").stdout
    assert "Imported 1 result(s), from trial 3 on; 2 were" in shown


def table(count):
    chance = random.Random(1)
    points = [{"kp": chance.uniform(0, 10), "kd": chance.uniform(0.1, 10)} for _ in range(count)]
    return "kp,kd,cost\n" + "".join(f"{p['kp']},{p['kd']},{bowl(p)}\n" for p in points)


def test_imports_replace_the_opening_and_use_no_budget(lab):
    shown = imported(lab, table(28) + "9,9,\n11,2,0.001\n").stdout
    assert "row 31: kp: must be from 0 to 10, not 11" in shown
    assert lab.json("status")["trials"] == 0 and lab.json("best")["parameters"]["kp"] <= 10
    for _ in range(2):
        asked = lab.json("ask")
        lab("tell", "c.json", asked["trial"], "--cost", bowl(asked["parameters"]))
    assert lab.column("SELECT origin FROM trials") == ["imported"] * 30 + ["start", "search"]


def test_after_2000_imports_the_search_goes_on_and_status_is_answered_meanwhile(lab):
    unstarted = {"kp": {"min": 0, "max": 10}, "kd": {"min": 0.1, "max": 10}}
    _, asker = lab.serve(external_campaign(parameters=unstarted))
    viewer = lab.connect()
    imported(lab, table(2000))
    asker.send("ask")
    assert viewer("status")["outstanding"] == []
    assert bowl(asker.result()["parameters"]) < 3


def test_a_running_campaign_imports_between_two_trials(lab):
    engine, client = lab.serve(process_campaign({"2": "hold"}))
    lab.wait_for_attempt(2)
    assert "row 2: k:" in imported(lab, "k,cost\n?,1\n", status=2).stderr
    (lab.folder / "d.csv").write_text("k,cost\n0.1,2\n0.2,3\n")
    client.send("import", file=str(lab.folder / "d.csv"))
    lab.connect()("best")
    assert lab.json("status")["unbudgeted"] == 0
    lab("pause", "c.json")
    lab.release()
    assert client.result()["first"] == 3
    client("resume")
    lab.finish(engine)
    assert lab.column("SELECT origin = 'imported' FROM trials") == [0, 0, 1, 1, 0, 0]


def test_another_campaigns_database_comes_with_its_signals_and_is_scored_our_way(lab):
    theirs = mass_campaign(seed=2, search={"acquisition": "random"})
    lab.run({**theirs, "cost": "mean(abs(y - r))"}, "--db", "other.db")
    lab.run(theirs, "--db", "expected.db")
    lab.write(mass_campaign())
    assert lab.json("import", "other.db")["imported"] == 6
    query = "SELECT status, cost, kp, kd, over FROM trials"
    assert lab.sql(query) == lab.sql(query, "expected.db")
    assert lab.results()[1] == lab.results("expected.db")[1]
    assert lab.json("import", "other.db")["duplicates"] == 6
    assert "own database" in lab("import", "c.json", "c.db", status=2).stderr


def test_another_campaign_under_other_conditions(lab):
    lab.run(mass_campaign(), "--db", "other.db")
    lab("exclude", "other.db", 2)
    lab.write(mass_campaign(rig={"plant": "mass", "mass": 2}, cost="mean(y)"))
    assert "the conditions differ too" in lab("import", "c.json", "other.db", status=2).stderr
    lab.write(process_campaign())
    assert "its parameters are kd, kp" in lab("import", "c.json", "other.db", status=2).stderr
    lab.write(mass_campaign(rig={"plant": "mass", "mass": 2}))
    shown = lab("import", "c.json", "other.db").stdout
    assert "BEWARE" in shown and "rig.mass was nothing there, and is 2 here" in shown
    assert "Imported 5" in shown and lab.results()[1] == []


@pytest.mark.parametrize("rest, complaint", [("\n1,2,3" * 2_000_001, "2000000 lines at most"),
                                             ("," * 5000, "5000 columns at most")],
                         ids=["long", "wide"])
def test_a_table_past_the_limits_is_refused(lab, rest, complaint):
    lab.write(external_campaign())
    (lab.folder / "d.csv").write_text("kp,kd,cost" + rest)
    assert complaint in lab("import", "c.json", "d.csv", status=2).stderr

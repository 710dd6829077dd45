import json
import subprocess
import sys

import pytest

from harness import ROOT, process_campaign

SAMPLE = '{"signals": {"y": [1]}}'


def first_attempt(lab, way, status=0, **changes):
    lab.run(process_campaign({"1": way}, budget={"trials": 2}, **changes), status=status)
    assert not lab.rig_is_on()
    return lab.sql("SELECT status, reason, stop FROM attempts WHERE attempt = 1")[0]


def starts(lab):
    return sum(event["event"] == "started" for event in lab.events())


def test_the_request_has_typed_parameters_gains_and_the_episode(lab):
    episode = {"dt": 0.5, "references": {"r": "t > 1"}}
    lab.run(process_campaign(
        parameters={"n": {"min": 1, "max": 9, "type": "integer", "start": 2},
                    "mode": {"choices": ["a\"\n", "b"], "start": "a\"\n"},
                    "k": {"min": 0.1, "max": 1, "start": 1}},
        episode=episode,
        controller={"lqr": {"A": [[1]], "B": [[1]], "Q": ["k"], "R": [1], "gains": [["f"]]}}))
    request = lab.wait_for_attempt(1)
    assert json.dumps(request["parameters"]) == json.dumps({"n": 2, "mode": "a\"\n", "k": 1.0})
    assert request["gains"] == {"f": pytest.approx((1 - 5 ** 0.5) / 2, abs=1e-12)}
    assert request["episode"] == episode
    assert lab.sql("SELECT n, typeof(n), mode FROM trials")[0] == (2, "integer", "a\"\n")
    assert starts(lab) == 1


def test_a_crossed_limit_stops_the_episode(lab):
    assert first_attempt(lab, "runaway") == (
        "unstable", "y was 9, past its limit of 5, at t = 0", "confirmed")
    assert starts(lab) == 1


def test_a_program_that_ignores_the_stop_is_ended(lab):
    status, _, stop = first_attempt(lab, "deaf", rig={"stop_timeout": 0.5})
    assert (status, stop, starts(lab)) == ("unstable", "sent", 2)


def test_a_late_reply_is_not_credited_to_the_next_gains(lab):
    status, reason, _ = first_attempt(lab, "late", rig={"timeout": 0.7})
    assert status == "error" and '"timeout" of 0.7 s' in reason
    assert lab.column("SELECT min(cost) FROM trials")[0] >= 1
    assert starts(lab) == 2


@pytest.mark.parametrize("lines, reason", [
    (["Connecting..."], "print messages to standard error): Connecting..."),
    ([SAMPLE, '{"status": "done"}'], 'the status "done"'),
    (['{"signals": {"z": [1]}}'], 'no list "y"'),
    (['{"signals": {"t": [0, 1], "y": [1]}}'], '2 samples of "t" with 1 of "y"'),
    ([SAMPLE, '{"status": "completed", "cost": "1.5"}'], '"cost" as string'),
    (["[" * 5000], "nested over 32"),
    ("exit", "exited with status 7"),
])
def test_a_breach_of_the_protocol_is_an_error_and_a_restart(lab, lines, reason):
    status, said, _ = first_attempt(lab, lines, rig={"stop_timeout": 0.3})
    assert status == "error" and reason in said
    assert starts(lab) == 2
    assert lab.column("SELECT status FROM trials") == ["completed"] * 2


@pytest.mark.parametrize("result, status, reason", [
    ('{"status": "error", "message": "NaN \\u001b[2J"}', "error", "NaN \x1b[2J"),
    ('{"status": "unstable"}', "unstable", "the rig said so"),
    ('{"status": "completed", "cost": NaN}', "unstable", "the cost was not finite"),
    ('{"status": "completed", "cost": -Infinity}', "unstable", "the cost was not finite"),
    ('{"status": "completed", "cost": null}', "unstable", "the cost was not finite"),
    ('{"status": "completed", "cost": -3, "more": {}}\r', "completed", None),
    ('{"status": "completed"}', "error", 'the rig reported no "cost", and the campaign has none'),
])
def test_what_the_rig_reports(lab, result, status, reason):
    assert first_attempt(lab, ["", '{"other": 1}', SAMPLE, result]) == (status, reason, "confirmed")
    assert starts(lab) == 1


def test_limits_are_not_passed_for_want_of_signals(lab):
    assert first_attempt(lab, ['{"status": "completed", "cost": 1}'])[:2] == (
        "error", "the rig sent no signals")


def test_the_campaigns_cost_wins_and_the_rigs_metrics_are_kept(lab):
    result = '{"status": "completed", "cost": 9, "metrics": {"heat": 70}, "applied": {"k": 0.4}}'
    lab.run(process_campaign({"*": [SAMPLE, result]}, cost="2*mean(y)",
                             constraints={"heat": {"max": 60}}))
    assert lab.sql("SELECT DISTINCT cost, heat, feasible FROM trials") == [(2, 70, 0)]
    assert lab.json("trials")[0]["applied"] == {"k": 0.4}
    assert "no gains to recommend" in lab("best", "c.json", status=1).stderr


def test_the_program_runs_in_the_campaigns_folder_with_only_its_pipes(lab):
    (lab.folder / "sub").mkdir()
    rig = lab.folder / "sub/rig"
    rig.write_text(f"""#!{sys.executable}
import os, sys
for line in sys.stdin:
    open("here", "w").close()
    print('{{"status": "completed", "cost": %d}}' % len(os.listdir("/proc/self/fd")), flush=True)
""")
    rig.chmod(0o755)
    lab.write({"parameters": {"k": {"min": 0, "max": 1}},
               "rig": {"driver": "process", "command": ["./rig"]}}, "sub/c.json")
    lab("run", "sub/c.json", "--trials", 1)
    assert (lab.folder / "sub/here").exists()
    assert lab.column("SELECT cost FROM trials", "sub/c.db") == [4]  # with the listing's own


def test_a_physical_rig_that_goes_quiet_is_stopped(lab):
    status, reason, _ = first_attempt(lab, [SAMPLE], rig={"physical": True, "stale": 0.3,
                                                          "stop_timeout": 0.3})
    assert status == "error" and "the limits were blind" in reason


def test_a_script_that_never_worked_does_not_condemn_the_start(lab):
    lab.write(process_campaign({"1": "exit", "2": "exit"}, rig={"physical": True}))
    lab("run", "c.json", "--trials", 1)
    assert lab.attempts() == [(1, "error"), (1, "error"), (1, "completed")]


def test_time_in_milliseconds_gives_no_cost(lab):
    lines = ['{"signals": {"t": [0, 500, 1000], "y": [1, 1, 1]}}', '{"status": "completed"}']
    lab.run(process_campaign({"*": lines}, episode={"duration": 1}, cost="integral(y)"), status=1)
    assert "must be in seconds" in lab.json("trials")[0]["reason"]


def test_a_law_that_assigns_a_recorded_signal_is_told_to_name_its_output(lab):
    campaign = process_campaign(controller={"law": ["y = k"]})
    assert '"outputs": ["y"]' in lab.run(campaign, status=2).stderr


SLOW_STOP = """
import runpy, sys, time
rig = runpy.run_path(sys.argv[1])
def stop(motor):
    print("stopping", file=sys.stderr, flush=True)
    time.sleep(0.3)
    print("off", file=sys.stderr, flush=True)
rig["Motor"].stop = stop
rig["main"]()
"""


def test_sigterm_does_not_cut_short_the_stop_of_the_example_rig():
    request = {"trial": 1, "seed": 1, "parameters": {"kp": 1, "ki": 1},
               "episode": {"dt": 0.01, "duration": 1, "references": {"target": 1}}}
    with subprocess.Popen([sys.executable, "-B", "-c", SLOW_STOP, ROOT / "examples/python-rig.py"],
                          stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          text=True) as rig:
        with rig.stdin:
            print(json.dumps(request), file=rig.stdin)
        assert rig.stderr.readline() == "stopping\n"
        rig.terminate()
        assert "off" in rig.stderr.read().split()

"""The can driver over slcan, against a node that speaks through python-can and canmatrix."""
import contextlib
import subprocess

import can
import pytest

from can_campaign import SIGNALS, START_GAINS, applied, drive_campaign, outcome, recorded
from can_drive import DBC, FACTORY_GAINS, Drive
from harness import wait_until

LONG_EPISODE = {"duration": 100, "dt": 0.01, "references": {"r": -0.5}}


@pytest.fixture
def plug_in(lab):
    """Makes the port `adapter`, with a drive behind it."""
    def made(**options):
        cable = cleanup.enter_context(subprocess.Popen(
            ["socat", "pty,rawer,link=adapter", "pty,rawer,link=node"], cwd=lab.folder))
        cleanup.callback(cable.kill)
        wait_until(lambda: all((lab.folder / end).exists() for end in ("adapter", "node")))
        bus = can.Bus(interface="slcan", channel=str(lab.folder / "node"), bitrate=250000,
                      sleep_after_open=0)
        return cleanup.enter_context(contextlib.closing(Drive(bus, **options)))

    with contextlib.ExitStack() as cleanup:
        yield made


def campaign(rig=None, **changes):
    return drive_campaign({"slcan": "adapter", "bitrate": 250000, **(rig or {})}, **changes)


def test_a_campaign_improves_on_its_start_and_puts_the_start_gains_back(lab, plug_in):
    drive = plug_in()
    lab.run(campaign(), "--trials", 7)
    assert lab.sql("SELECT status, stop FROM attempts") == [("completed", "confirmed")] * 7
    costs = lab.column("SELECT cost FROM trials")
    assert costs[lab.json("best")["trial"] - 1] < 0.8 * costs[0]
    assert drive.heard[0] == ("Mode", {"State": "IDLE"})
    assert len(drive.runs) == 7 and drive.runs[0] == START_GAINS != drive.runs[-1]
    assert not drive.running and drive.gains == START_GAINS

    lab("apply", "c.json", "--force")
    assert drive.gains == drive.runs[lab.json("best")["trial"] - 1]
    assert len(drive.runs) == 7


def test_check_shows_the_gains_and_signals_and_enables_nothing(lab, plug_in):
    drive = plug_in()
    drive.gains = {"Kp": 17.25, "Kd": 0.625}
    drive.position = -0.375
    lab.write(campaign({"stop": [{"message": "Mode", "State": 0}]}))
    shown = lab("check", "c.json", "--rig").stdout
    assert all(number in shown for number in ("17.25", "0.625", "-0.375"))
    assert not drive.runs and not drive.values("Gains")


@pytest.mark.parametrize("read_back", [[], ["--set", "rig.read=[]"]])
def test_gains_are_stored_as_their_signals_round_them(lab, plug_in, read_back):
    drive = plug_in()
    lab.write(campaign())
    lab("try", "c.json", "kp=10.2", "kd=0.765", *read_back)
    assert drive.runs == [{"Kp": 10.25, "Kd": 0.76}]
    assert applied(lab) == pytest.approx({"kp": 10.25, "kd": 0.76})
    assert lab.sql("SELECT name, value FROM attempt_values WHERE kind = 'parameter'") == [
        ("kp", 10.2), ("kd", 0.765)]


def test_a_gain_that_the_node_does_not_take_enables_nothing(lab, plug_in):
    drive = plug_in()
    lab.write(campaign({"set": [{"message": "Gains", "Kp": "min(kp, 5)", "Kd": "kd"}],
                        "timeout": 1.5}))
    lab("try", "c.json", "kp=10", "kd=1", status=1)
    status, reason, _ = outcome(lab)
    assert status == "error" and "kp was set to 10 and reads back as 5" in reason
    assert not drive.runs


def test_signed_scaled_float_and_multiplexed_signals_go_both_ways(lab, plug_in):
    drive = plug_in()
    lab.run(campaign({"signals": {**SIGNALS, "heat": "Monitor.Temperature",
                                  "supply": {"from": "Monitor.Supply", "scale": 0.001}}}))
    assert drive.settings == {"Index": 2, "ForceLimit": 62.5, "Target": -0.5}
    assert set(recorded(lab, "heat")) == {31.5}
    assert list(set(recorded(lab, "supply"))) == [pytest.approx(-12.34)]
    t, y, v = (recorded(lab, name) for name in "tyv")
    assert t == sorted(t) and t[-1] == pytest.approx(0.25, abs=0.03)
    travel = sum(speed * (now - before) for speed, now, before in zip(v[1:], t[1:], t))
    assert y[-1] < -0.1 and y[-1] - y[0] == pytest.approx(travel, rel=0.1)


def test_node_offset_moves_the_messages_but_not_raw_frames(lab, plug_in):
    drive = plug_in(node_offset=3)
    lab.run(campaign({
        "node_offset": 3,
        "connect": [{"id": "0x02", "data": "0A0B"}, {"id": "0x80", "data": "", "extended": True}],
        "keepalive": {"send": [{"id": "0x700", "data": "05"}], "every": 0.02}}))
    assert lab.attempts() == [(1, "completed")] and drive.runs == [START_GAINS]
    assert drive.foreign[:2] == [(0x02, False, b"\x0a\x0b"), (0x80, True, b"")]
    assert set(drive.foreign[2:]) == {(0x700, False, b"\x05")}


def test_a_node_with_another_offset_is_not_heard(lab, plug_in):
    drive = plug_in(node_offset=3)
    lab.write(campaign({"timeout": 0.1}))
    lab("check", "c.json", "--rig", status=1)
    assert wait_until(lambda: drive.foreign) and not drive.heard


def test_a_message_that_comes_only_when_asked_is_polled(lab, plug_in):
    drive = plug_in(streams=False)
    lab.run(campaign({"poll": {"send": [{"message": "Feedback", "remote": True}], "every": 0.02}}))
    assert lab.attempts() == [(1, "completed")]
    y = recorded(lab, "y")
    assert 2 <= len(y) <= drive.values("Feedback").count("remote") and y[-1] < y[0]


@pytest.mark.parametrize("condition", [{"not": 0}, {"is": "OVERCURRENT"}, {"above": 36}])
def test_a_fault_condition_stops_the_node(lab, plug_in, condition):
    drive = plug_in(mishaps={1: Drive.trip})
    lab.write(campaign({"faults": {"Status.Error": condition, "Monitor.Supply": {"below": -13000}}},
                       episode=LONG_EPISODE))
    lab("try", "c.json", "kp=2", "kd=1", status=1)
    status, reason, stop = outcome(lab)
    assert (status, stop) == ("error", "confirmed") and "Status.Error" in reason
    assert len(drive.runs) == 1 and not drive.running


def test_after_a_reboot_the_node_is_set_up_again(lab, plug_in):
    drive = plug_in(mishaps={1: Drive.brown_out})
    lab.run(campaign({"reboot": {"Boot.Cause": {"not": 0}}}, safety={"auto_resume": True}))
    assert lab.attempts() == [(1, "error"), (1, "completed")]
    assert "reboot" in outcome(lab)[1]
    assert drive.runs == [START_GAINS] * 2 and drive.settings["ForceLimit"] == 62.5
    assert not drive.running


def test_after_a_reboot_a_run_waits_for_a_person(lab, plug_in):
    drive = plug_in(mishaps={1: Drive.brown_out})
    lab.write(campaign({"reboot": {"Boot.Cause": {"is": "BROWNOUT"}}}))
    engine = lab.start("run", "c.json")
    wait_until(lambda: drive.runs and lab.json("status")["state"] == "waiting")
    assert len(drive.runs) == 1 and not drive.running
    lab("resume", "c.json")
    lab.finish(engine)
    assert lab.attempts() == [(1, "error"), (1, "completed")]


def test_one_silent_message_stops_the_node_though_others_come(lab, plug_in):
    drive = plug_in(mishaps={1: Drive.lose_encoder})
    lab.write(campaign({"stale": 1.5, "signals": {"y": "Feedback.Position",
                                                  "heat": "Monitor.Temperature"}},
                       episode=LONG_EPISODE))
    lab("try", "c.json", "kp=2", "kd=1", status=1)
    status, reason, stop = outcome(lab)
    assert (status, stop) == ("error", "confirmed")
    assert '"y"' in reason and "heat" not in reason
    assert len(drive.runs) == 1 and not drive.running


def test_a_crossed_limit_stops_the_node(lab, plug_in):
    drive = plug_in(mishaps={1: Drive.run_away})
    lab.write(campaign(episode=LONG_EPISODE))
    lab("try", "c.json", "kp=2", "kd=1", status=None)
    status, reason, stop = outcome(lab)
    assert (status, stop) == ("unstable", "confirmed") and reason.startswith("y ")
    y = recorded(lab, "y")
    assert y[-1] > 2 >= max(y[:-1])
    assert len(drive.runs) == 1 and not drive.running


@pytest.mark.parametrize("kp, kd, signal", [(256, 1, "Kp"), (-1, 1, "Kp"), (2, -3.2, "Kd")])
def test_a_value_that_does_not_fit_its_signal_is_not_sent(lab, plug_in, kp, kd, signal):
    drive = plug_in()
    lab.write(campaign(parameters={"kp": {"min": -5, "max": 300}, "kd": {"min": -5, "max": 5}}))
    lab("try", "c.json", f"kp={kp}", f"kd={kd}", status=1)
    status, reason, _ = outcome(lab)
    assert status == "error" and signal in reason
    assert drive.gains == FACTORY_GAINS and not drive.runs


def test_a_second_campaign_cannot_have_the_adapter(lab, plug_in):
    drive = plug_in()
    lab.write(campaign(episode=LONG_EPISODE))
    lab.write(campaign(), "second.json")
    first = lab.start("run", "c.json")
    wait_until(lambda: drive.running)
    said = lab("run", "second.json", status=1).stderr
    assert "adapter" in said and "busy" in said
    assert drive.running and len(drive.runs) == 1
    first.terminate()
    lab.finish(first, 3)
    assert outcome(lab) == ("interrupted", "the run was stopped", "confirmed")
    assert not drive.running


@pytest.mark.parametrize("rig, words", [
    ({"set": [{"message": "Gain", "Kp": "kp", "Kd": "kd"}]}, ["set", '"Gain"', "Gains"]),
    ({"set": [{"message": "Gains", "Kp": "kp", "Kdd": "kd"}]}, ["set", "Kdd"]),
    ({"set": [{"message": "Gains", "Kp": "kp"}]}, ["set", "Kd"]),
    ({"set": [{"message": "Gains", "Kp": "kq", "Kd": "kd"}]}, ["set", "kq"]),
    ({"start": [{"message": "Mode", "State": "RUNNING"}]}, ["start", "RUNNING"]),
    ({"stop": [{"message": "Mode", "State": 4}]}, ["stop", "State"]),
    ({"stop": [{"id": "0x80", "data": "1"}]}, ["stop", "data"]),
    ({"connect": [{"message": "Setting", "ForceLimit": 1, "Target": 0}]}, ["connect", "Target"]),
    ({"signals": {"y": "Feedback.Positon"}}, ["signals", "Positon", "Position"]),
    ({"signals": {"y": "Feedbak.Position"}}, ["signals", "Feedbak", "Feedback"]),
    ({"faults": {"Status.Fault": {"not": 0}}}, ["faults", "Fault"]),
    ({"node_offset": 2000}, ["node_offset"]),
    ({"interface": "can0"}, ["interface", "slcan"]),
    ({"dbc": "absent.dbc"}, ["absent.dbc", "No such file"]),
    ({"dbc": "broken.dbc"}, ["broken.dbc", "line 23"]),
    ({"dbc": "c.json"}, ["c.json", "DBC"]),
])
def test_a_mistake_in_the_settings_is_named_before_the_port_is_opened(lab, rig, words):
    (lab.folder / "broken.dbc").write_text(DBC.read_text().replace("3|10@0+", "3|ten@0+"))
    said = lab.run(campaign(rig), status=2).stderr
    assert [word for word in words if word not in said] == [], said

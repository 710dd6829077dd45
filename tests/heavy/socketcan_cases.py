"""The can driver on vcan. test_socketcan.py runs these in its guest, as root."""
import contextlib
import re
import subprocess

import can
import pytest

from can_campaign import START_GAINS, drive_campaign, outcome
from can_drive import Drive
from harness import wait_until

PERIOD_MS = 50
IDLE = ("Mode", {"State": "IDLE"})
BUS_OFF = can.Message(arbitration_id=0x40, is_extended_id=False, is_error_frame=True, data=bytes(8))


def command(line):
    return subprocess.run(line.split(), check=True, stdout=subprocess.PIPE, text=True).stdout


def bus():
    return can.Bus(interface="socketcan", channel="vcan0")


@pytest.fixture
def drive():
    command("ip link add vcan0 up type vcan")
    try:
        with contextlib.closing(Drive(bus(), period_ms=PERIOD_MS)) as made:
            yield made
    finally:
        command("ip link delete vcan0")


def campaign(duration=0.5, **rig):
    return drive_campaign(
        {"interface": "vcan0", "watchdog": 60, "stale": 30, **rig},
        episode={"duration": duration, "dt": PERIOD_MS / 1000, "references": {"r": -0.5}})


def holding(lab, drive, **rig):
    """A campaign in the middle of its first episode."""
    lab.write(campaign(duration=1000, **rig))
    engine = lab.start("run", "c.json")
    wait_until(lambda: drive.ticks_running > 2 or engine.poll() is not None)
    assert drive.running, lab.finish(engine, None).stderr
    return engine


def first_outcome(lab):
    wait_until(lambda: outcome(lab)[0] != "running")
    return outcome(lab)


def end(lab, engine, drive):
    engine.terminate()
    lab.finish(engine, 3)
    assert not drive.running


def test_a_campaign_improves_on_its_start_and_puts_the_start_gains_back(lab, drive):
    lab.run(campaign(), "--trials", 6)
    assert lab.sql("SELECT status, stop FROM attempts") == [("completed", "confirmed")] * 6
    costs = lab.column("SELECT cost FROM trials")
    assert min(costs) < 0.8 * costs[0]
    assert drive.heard[0] == IDLE
    assert len(drive.runs) == 6 and drive.runs[0] == START_GAINS != drive.runs[-1]
    assert not drive.running and drive.gains == START_GAINS


def test_no_frame_is_lost_to_a_full_transmit_queue(lab, drive):
    # Ten frames fit, and 125 leave each second. The node shares the queue, hence the wait.
    command("tc qdisc add dev vcan0 root tbf rate 16kbit burst 100 limit 160")
    burst = [{"id": "0x7F0", "data": f"{n:02X}"} for n in range(80)]
    burst[-1]["wait"] = 0.5
    lab.run(campaign(connect=burst))
    assert int(re.search(r"dropped (\d+)", command("tc -s qdisc show dev vcan0"))[1]) > 0
    assert drive.foreign == [(0x7F0, False, bytes([n])) for n in range(80)]
    assert lab.attempts() == [(1, "completed")]


def test_a_queue_that_stays_full_is_an_error_and_the_stop_follows_when_it_clears(lab, drive):
    engine = holding(lab, drive, timeout=2,
                     keepalive={"send": [{"id": "0x700", "data": "05"}], "every": 0.1})
    command("tc qdisc add dev vcan0 root pfifo limit 0")
    status, reason, stop = first_outcome(lab)
    assert (status, stop) == ("error", "unknown") and "queue" in reason
    assert drive.running
    before = len(drive.heard)
    command("tc qdisc delete dev vcan0 root")
    assert wait_until(lambda: drive.heard[before:])[0] == IDLE
    end(lab, engine, drive)


def test_bus_off_is_an_error_with_an_unconfirmed_stop(lab, drive):
    engine = holding(lab, drive)
    before = len(drive.heard)
    with bus() as controller:
        controller.send(BUS_OFF)
    status, reason, stop = first_outcome(lab)
    assert status == "error" and "bus-off" in reason and stop != "confirmed"
    assert wait_until(lambda: drive.heard[before:])[0] == IDLE
    end(lab, engine, drive)


def test_the_node_is_stopped_when_its_interface_comes_back(lab, drive):
    engine = holding(lab, drive)
    command("ip link set vcan0 down")
    status, reason, stop = first_outcome(lab)
    assert (status, stop) == ("error", "unknown") and "vcan0" in reason and "down" in reason
    assert drive.running
    before = len(drive.heard)
    command("ip link set vcan0 up")
    assert wait_until(lambda: drive.heard[before:])[0] == IDLE
    end(lab, engine, drive)


def test_a_second_campaign_may_have_another_node_but_not_the_same(lab, drive):
    engine = holding(lab, drive)
    lab.write(campaign(), "same.json")
    said = lab("run", "same.json", status=1).stderr
    assert "vcan0" in said and "busy" in said

    lab.write(campaign(node_offset=1), "other.json")
    with contextlib.closing(Drive(bus(), node_offset=1, period_ms=PERIOD_MS)) as other:
        lab("run", "other.json")
    assert other.runs == [START_GAINS] and not other.running
    assert drive.running and len(drive.runs) == 1
    end(lab, engine, drive)


def test_an_interface_that_is_missing_or_down_is_named(lab, drive):
    said = lab.run(campaign(interface="can7"), status=1).stderr
    assert "no CAN interface can7" in said
    command("ip link set vcan0 down")
    said = lab.run(campaign(), status=1).stderr
    assert "vcan0" in said and "down" in said and "ip link" in said

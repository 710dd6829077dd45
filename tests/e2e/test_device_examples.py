"""Each vendor's example, as `init` writes it, against a mock of that device."""
import pytest

from device_mocks import LakeShore, ODriveAscii, ODriveCan, SimpleFoc, TcLab

# The patience is for a busy machine.
SHORTER = ["episode.duration=0.8", "safety.rest=0", "rig.stale=10", "rig.timeout=10"]


def two_trials(lab, name, signal, *settings):
    """Gives the lowest and highest value of the signal in each."""
    lab("init", name)
    extremes = [f"metrics.lowest=-peak(-{signal})", f"metrics.highest=peak({signal})"]
    words = [word for setting in [*SHORTER, *extremes, *settings] for word in ("--set", setting)]
    lab("run", f"{name}.json", "--trials", 2, *words)
    assert lab.column("SELECT status FROM trials", f"{name}.db") == ["completed"] * 2
    assert lab.column("SELECT DISTINCT stop FROM attempts", f"{name}.db") == ["confirmed"]
    return lab.sql("SELECT lowest, highest FROM trials ORDER BY trial", f"{name}.db")


@pytest.mark.parametrize("name, mock, link, gains, signal, step", [
    ("odrive-ascii", ODriveAscii, "port", "vel_gain, vel_integrator_gain", "velocity", 1),
    ("odrive-can", ODriveCan, "slcan", "vel_gain, vel_integrator_gain", "velocity", 1),
    ("simplefoc", SimpleFoc, "port", "kp, ki", "velocity", 10),
    ("lakeshore", LakeShore, "tcp", "p, i, d", "kelvin", 80),
], ids=["odrive-ascii", "odrive-can", "simplefoc", "lakeshore"])
def test_an_example_runs_and_leaves_its_device_stopped_with_the_start_gains(
        lab, name, mock, link, gains, signal, step):
    extra = {ODriveCan: [f"rig.node_offset={32 * ODriveCan.NODE}"], LakeShore: ["episode.dt=0.2"]}
    with mock() as device:
        seen = two_trials(lab, name, signal, f"rig.{link}={device.address}", *extra.get(mock, []))
    start, second = lab.sql(f"SELECT {gains} FROM trials ORDER BY trial", f"{name}.db")

    assert lab.column("SELECT reason FROM attempts", f"{name}.db") == [None, None]
    assert device.unknown == []
    assert not device.on and tuple(device.gains) == pytest.approx(start)
    assert start != second
    assert device.trials[0] == pytest.approx(start)
    assert device.trials[-1] == pytest.approx(second, rel=0.01)
    for lowest, highest in seen:
        assert lowest < highest <= device.peak + 1e-3 <= step + 1e-3


def test_the_tclab_is_controlled_from_the_host_and_cools_between_trials(lab):
    with TcLab() as device:
        seen = two_trials(lab, "tclab", "temperature", f"rig.port={device.address}",
                          "episode.duration=1.5", "episode.dt=0.5", "metrics.power=peak(heat)")

    assert device.unknown == [] and device.heat == 0
    for lowest, highest in seen:
        assert 22 <= lowest < 30 < highest
        assert highest <= device.peak + 1e-3
    first_error = 45 - seen[0][0]
    assert lab.column("SELECT power FROM trials WHERE trial = 1", "tclab.db") == [
        pytest.approx(4 * first_error, rel=0.02)]

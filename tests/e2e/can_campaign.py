"""A campaign on the node of can_drive.py, and what to ask of its record."""
from array import array

from can_drive import DBC

START_GAINS = {"Kp": 2.0, "Kd": 1.0}
SIGNALS = {"t": {"from": "Feedback.Clock", "scale": 0.001, "wrap": 65536},
           "y": "Feedback.Position", "v": "Feedback.Velocity"}


def drive_campaign(rig, **changes):
    """`rig` names the link, and may replace other settings."""
    return {
        "parameters": {
            "kp": {"min": 1, "max": 40, "scale": "log", "start": START_GAINS["Kp"]},
            "kd": {"min": 0.4, "max": 2, "start": START_GAINS["Kd"]},
        },
        "rig": {
            "driver": "can", "dbc": str(DBC),
            # A busy machine must not look like a broken rig.
            "timeout": 10, "stale": 10,
            "connect": [{"message": "Setting", "ForceLimit": 62.5}],
            "set": [{"message": "Gains", "Kp": "kp", "Kd": "kd"}],
            "read": [{"message": "GainsNow", "remote": True,
                      "expect": {"GainsNow.Kp": "kp", "GainsNow.Kd": "kd"}}],
            "resolution": 0.125,
            "setpoint": [{"message": "Setting", "Target": "r"}],
            "start": [{"message": "Mode", "State": "RUN", "expect": {"Status.State": "RUN"}}],
            "stop": [{"message": "Mode", "State": "IDLE", "expect": {"Status.State": "IDLE"}}],
            "keepalive": "none",
            "signals": SIGNALS,
            **rig,
        },
        "episode": {"duration": 0.25, "dt": 0.01, "references": {"r": -0.5}},
        "cost": "mean((y - r)^2)",
        "limits": {"y": {"min": -2, "max": 2}},
        "budget": {"trials": 1},
        **changes,
    }


def outcome(lab, attempt=1):
    return lab.sql(f"SELECT status, reason, stop FROM attempts WHERE attempt = {attempt}")[0]


def applied(lab, attempt=1):
    return dict(lab.sql("SELECT name, value FROM attempt_values "
                        f"WHERE kind = 'applied' AND attempt = {attempt}"))


def recorded(lab, name, attempt=1):
    parts = lab.column(f"SELECT data FROM signals WHERE attempt = {attempt} AND name = '{name}' "
                       "ORDER BY part")
    return list(array("d", b"".join(parts)))

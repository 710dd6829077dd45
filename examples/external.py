"""Serves the rig of external.json, over the socket of `gaintune run external.json`."""
import json
import socket
import subprocess
import time
from typing import Any


def experiment(kp: float, kd: float) -> float:
    """Replace this with your own. It is the cost of a unit mass's step response."""
    return (kp + kd**2) / (2 * kp * kd) + 0.01 * kp**2 / (2 * kd)


def call(method: str, **params: Any) -> Any:
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
          file=link, flush=True)
    reply = json.loads(link.readline())
    if "error" in reply:
        raise RuntimeError(reply["error"]["message"])
    return reply["result"]


STATUS = ["gaintune", "status", "external.json", "--json"]
while "socket" not in (status := json.loads(subprocess.check_output(STATUS))):
    print("Waiting for: gaintune run external.json")
    time.sleep(1)
connection = socket.socket(socket.AF_UNIX)
connection.connect(status["socket"])
link = connection.makefile("rw")

while "done" not in (asked := call("ask")):
    call("tell", trial=asked["trial"], cost=experiment(**asked["parameters"]))
print(call("best")["parameters"])

"""A rig for the process driver that logs what it does, and misbehaves to order.

Its argument maps an attempt's number, or "*", to one of the ways below or to a list of lines.
"""
import json
import os
import select
import signal
import sys
import time

SCRIPT = json.loads(sys.argv[1])
INPUT = open(0, "rb", buffering=0)


def log(event, **more):
    with open("rig.log", "a") as file:
        file.write(json.dumps({"event": event, "pid": os.getpid(), **more}) + "\n")


def send(**message):
    print(json.dumps(message), flush=True)


def stream(y):
    """Until a stop, the end of input, or the file `release`."""
    while not select.select([INPUT], [], [], 0.01)[0] and not os.path.exists("release"):
        send(signals={"y": [y]})


def episode(request):
    way = SCRIPT.get(str(request["attempt"]), SCRIPT.get("*"))
    if isinstance(way, list):
        print("\n".join(way), flush=True)
        return None
    if way == "hold":
        stream(0)
    elif way == "runaway":
        stream(9)
    elif way == "deaf":
        send(signals={"y": [9]})
        time.sleep(100)
    elif way == "late":
        time.sleep(1)
        return -1
    elif way == "exit":
        sys.exit(7)
    send(signals={"y": [1]})
    return 1 + (request["parameters"].get("k", 0) - 0.3) ** 2


def switch_off():
    """A SIGTERM can cut one call short, as it comes with the end of input. So it calls this too."""
    with open("rig.log") as file:
        events = [json.loads(line) for line in file if line.endswith("\n")]
    if [event["event"] for event in events if event["pid"] == os.getpid()][-1] == "on":
        log("off")


def terminate(*_):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    switch_off()
    os._exit(0)


signal.signal(signal.SIGTERM, terminate)
log("started")
for line in INPUT:
    request = json.loads(line)
    if "trial" not in request:
        continue
    try:
        log("on", **request)
        cost = episode(request)
    finally:
        switch_off()
    if cost is not None:
        send(status="completed", cost=cost)

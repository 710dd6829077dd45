"""A serial device with no watchdog: once enabled it runs until it is told to stop."""
import os
import pty
import select
import threading
import time
import tty

PERIOD = 0.005


def serial_campaign(rig=None, **changes):
    return {
        "parameters": {"kp": {"min": 0, "max": 10, "start": 2}},
        "rig": {
            "driver": "serial", "port": "port",
            "handshake": {"send": "ID", "expect": "mock *"},
            "set": ["P {kp}"], "read": [{"send": "P?", "expect": "P={kp}"}],
            "start": ["GO"], "stop": [{"send": "STOP", "expect": "stopped"}], "keepalive": "none",
            "errors": ["ERR"], "reboot": ["booted"],
            "signals": ["t", "y"], **(rig or {})},
        "episode": {"duration": 0.2, "dt": PERIOD},
        "cost": "mean(y)",
        "limits": {"y": {"min": -5, "max": 5}},
        "budget": {"trials": 3},
        **changes,
    }


class TextDevice(threading.Thread):
    """`y` depends on the gain. `line` words a sample. At start number `freeze_at` the clock stands
    still, so that the episode lasts until the test has done its worst."""

    def __init__(self, link):
        super().__init__(daemon=True)
        self.link, self.guard = link, threading.RLock()
        self.on, self.kp, self.t, self.heard = False, 0.0, 100.0, []
        self.y = lambda: 1 + (self.kp - 3) ** 2 / 20
        self.line = lambda: f"{self.t:.4f},{self.y()}"
        self.take_gain = float
        self.freeze_at = None
        self.mute = self.ended = False
        self.port = None
        self.plug()
        self.start()

    def plug(self):
        port, self.far_end = pty.openpty()
        tty.setraw(self.far_end)
        os.set_blocking(port, False)
        self.link.symlink_to(os.ttyname(self.far_end))
        self.port = port

    def unplug(self):
        with self.guard:
            if self.port is not None:
                self.link.unlink()
                os.close(self.port)
                os.close(self.far_end)
                self.port = None

    def close(self):
        self.ended = True
        self.join()
        self.unplug()

    def frozen(self):
        return self.on and self.heard.count("GO") == self.freeze_at

    def say(self, line):
        if self.port is not None and not self.mute and line is not None:
            try:
                os.write(self.port, line.encode("latin-1") + b"\r\n")
            except BlockingIOError:
                pass

    def reboot(self, banner="booted"):
        with self.guard:
            self.on, self.kp, self.t = False, 0.0, 0.0
            self.say(banner)

    def obey(self, command):
        self.heard.append(command)
        if command == "ID":
            self.say("mock 1.0")
        elif command == "P?":
            self.say(f"P={self.kp}")
        elif command == "Y?":
            self.say(str(self.y()))
        elif command.startswith("P "):
            self.kp = self.take_gain(command[2:])
        elif command in ("GO", "STOP"):
            self.on = command == "GO"
            self.say(None if self.on else "stopped")

    def run(self):
        pending, due = b"", time.monotonic()
        while not self.ended:
            with self.guard:
                if self.port is not None and select.select([self.port], [], [], 0)[0]:
                    *commands, pending = (pending + os.read(self.port, 4096)).split(b"\n")
                    for command in commands:
                        self.obey(command.decode())
                if time.monotonic() >= due:
                    due = max(due + PERIOD, time.monotonic() - 0.1)
                    self.t += 0 if self.frozen() else PERIOD
                    self.say(self.line())
            time.sleep(0.001)

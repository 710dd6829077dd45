"""The node that drive.dbc describes: a PD loop on a mass, on any python-can bus.

It has no watchdog, so it runs until it is told to stop.
"""
import contextlib
import threading
import time
from pathlib import Path

import can

from can_codec import Codec

DBC = Path(__file__).with_name("drive.dbc")
MASS = 0.05
FACTORY_GAINS = {"Kp": 1.0, "Kd": 0.5}
MISHAP_TICK = 3


class Drive:
    """`mishaps` maps the number of a run, from 1, to a method that is called early in it."""

    def __init__(self, bus, node_offset=0, period_ms=10, streams=True, mishaps=None):
        self.bus = bus
        self.codec = Codec(DBC, node_offset)
        self.period_ms = period_ms
        self.streams = streams
        self.mishaps = mishaps or {}
        self.heard = []    # (message's name, its values or "remote")
        self.foreign = []  # (id, extended, data) of frames that the DBC lacks
        self.runs = []     # the gains at each enabling
        self.clock_ms = self.ticks_running = 0
        self._power_on()
        self._failure = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._closing.set()
        self._thread.join(10)
        self.bus.shutdown()
        if self._failure:
            raise self._failure

    def values(self, name):
        return [values for message, values in list(self.heard) if message == name]

    def trip(self):
        """Reports a fault, and drives on regardless."""
        self.error = "OVERCURRENT"
        self._send_status()

    def brown_out(self):
        """The clock runs on, so that only the Boot message tells of it."""
        self._power_on()
        self._send("Boot", Cause="BROWNOUT")

    def lose_encoder(self):
        self.silent = True

    def run_away(self):
        self.runaway = True

    def _power_on(self):
        self.gains = dict(FACTORY_GAINS)
        self.settings = {"ForceLimit": 0, "Target": 0}
        self._rest()

    def _rest(self):
        self.position = self.velocity = 0
        self.error = "NONE"
        self.running = self.silent = self.runaway = False

    def _serve(self):
        due = time.monotonic()
        try:
            while not self._closing.is_set():
                # A node outlives its bus going down, and what it sends meanwhile is lost.
                with contextlib.suppress(can.CanOperationError):
                    while message := self.bus.recv(max(0, due - time.monotonic())):
                        self._receive(message)
                if time.monotonic() >= due:
                    due += self.period_ms / 1000
                    self._tick()
        except Exception as failure:
            self._failure = failure

    def _receive(self, message):
        if message.is_error_frame:
            return
        name = self.codec.name(message)
        if name is None:
            self.foreign.append(
                (message.arbitration_id, message.is_extended_id, bytes(message.data)))
        elif message.is_remote_frame:
            self.heard.append((name, "remote"))
            {"GainsNow": self._send_gains, "Feedback": self._send_feedback}[name]()
        else:
            values = self.codec.decode(message)
            self.heard.append((name, values))
            if name == "Gains":
                self.gains = values
            elif name == "Setting":
                self.settings.update(values)
            elif name == "Mode":
                self._switch(values["State"])

    def _switch(self, state):
        if state == "IDLE":
            self._rest()
        elif state == "RUN" and not self.running:
            self.runs.append(self.gains)
            self.ticks_running = 0
            self.running = True
        self._send_status()

    def _tick(self):
        self.clock_ms += self.period_ms
        if self.running:
            self._move()
            self.ticks_running += 1
            if self.ticks_running == MISHAP_TICK and len(self.runs) in self.mishaps:
                self.mishaps[len(self.runs)](self)
        if self.streams:
            self._send_feedback()
        if self.clock_ms // self.period_ms % 2:
            self._send("Monitor", Page=0, Temperature=31.5)
        else:
            self._send("Monitor", Page=1, Supply=-12340)

    def _move(self):
        limit = self.settings["ForceLimit"]
        for _ in range(self.period_ms):
            force = (self.gains["Kp"] * (self.settings["Target"] - self.position)
                     - self.gains["Kd"] * self.velocity)
            force = limit if self.runaway else max(-limit, min(limit, force))
            self.velocity = max(-300, min(300, self.velocity + 0.001 * force / MASS))
            self.position += 0.001 * self.velocity

    def _send_status(self):
        self._send("Status", State="RUN" if self.running else "IDLE", Error=self.error)

    def _send_gains(self):
        self._send("GainsNow", **self.gains)

    def _send_feedback(self):
        if not self.silent:
            self._send("Feedback", Clock=self.clock_ms % 65536, Position=self.position,
                       Velocity=self.velocity)

    def _send(self, name, **values):
        with contextlib.suppress(can.CanOperationError):
            self.bus.send(self.codec.encode(name, values))

"""Stand-ins for the devices that the examples are written for, each with its firmware's quirks.

Their time is counted in ticks and polls, so a busy machine slows them and breaks nothing.
"""
import contextlib
import os
import pty
import re
import select
import socket
import struct
import threading
import time
import tty

TICK = 0.01


class Device:
    """Serves lines on a pty, from a thread. Subclasses give obey()."""
    newline = "\r\n"
    gains = ()

    def __init__(self):
        self.on = False
        self.trials = []  # the gains at each switching on
        self.unknown = []  # commands that no example should send
        self.pending = ""
        self.closing = False
        self.resources = contextlib.ExitStack()
        self.thread = threading.Thread(target=self.serve)

    def __enter__(self):
        self.address = self.open()
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.closing = True
        self.thread.join()
        self.resources.close()

    def open(self):
        self.link, near = pty.openpty()
        self.resources.callback(os.close, self.link)
        self.resources.callback(os.close, near)
        tty.setraw(near)
        os.set_blocking(self.link, False)
        return os.ttyname(near)

    def receive(self, seconds):
        return os.read(self.link, 4096) if select.select([self.link], [], [], seconds)[0] else b""

    def say(self, line):
        with contextlib.suppress(BlockingIOError, ConnectionError):
            os.write(self.link, (line + self.newline).encode())

    def serve(self):
        due = 0
        while (data := self.receive(max(due - time.monotonic(), 0))) or not self.closing:
            *lines, self.pending = re.split("[\r\n]", self.pending + data.decode())
            for line in filter(None, lines):
                self.obey(line)
            if time.monotonic() >= due:
                self.tick()
                due = time.monotonic() + TICK

    def tick(self):
        pass

    def switch(self, on):
        if on and not self.on:
            self.trials.append(tuple(self.gains))
        self.on = on


class ODrive(Device):
    """An axis of firmware 0.5.6. It boots in position control, far from its setpoint."""
    IDLE, CLOSED_LOOP, VELOCITY_CONTROL, WATCHDOG_EXPIRED = 1, 8, 2, 0x800

    def __init__(self):
        super().__init__()
        self.gains = [1 / 6, 1 / 3]
        self.mode, self.requested, self.error = 3, None, 0
        self.watchdog, self.timeout, self.left = False, 0, 0
        self.target = self.velocity = self.peak = 0

    @property
    def state(self):
        return self.CLOSED_LOOP if self.on else self.IDLE

    def feed(self):
        self.left = self.timeout

    def request(self, state):
        self.requested = state  # it takes effect a little later

    def check_watchdog(self):
        if self.watchdog and self.left <= 0:
            self.error |= self.WATCHDOG_EXPIRED
        if self.error:
            self.switch(False)

    def settle(self):
        if self.requested == self.CLOSED_LOOP:
            if self.mode != self.VELOCITY_CONTROL or not self.watchdog:
                self.unknown.append("enabled in position control, or with no watchdog")
            self.feed()
            self.switch(not self.error)
        elif self.requested == self.IDLE:
            if self.on:
                self.left = 0  # as though each pause outlasted the watchdog
            self.switch(False)
        self.requested = None
        self.check_watchdog()

    def tick(self):
        self.settle()
        self.velocity += 0.3 * (self.target * self.on - self.velocity)
        self.peak = max(self.peak, self.velocity)


class ODriveAscii(ODrive):
    GAINS = ["axis0.controller.config.vel_gain", "axis0.controller.config.vel_integrator_gain"]

    def obey(self, line):
        match line.split():
            case ["r", name] if name in self.properties():
                value = self.properties()[name]
                self.say((f"{value:f}" if isinstance(value, float) else f"{value:d}")[:9])
            case ["w", name, value] if name in self.GAINS:
                self.gains[self.GAINS.index(name)] = float(value)
            case ["w", "axis0.requested_state", state]:
                self.request(int(state))
            case ["w", "axis0.config.watchdog_timeout", seconds]:
                self.timeout = float(seconds)
            case ["w", "axis0.config.enable_watchdog", flag]:
                self.watchdog = bool(int(flag))
            case ["w", "axis0.controller.config.input_mode", "1"]:
                pass
            case ["v", "0", velocity, *_]:
                self.mode, self.target = self.VELOCITY_CONTROL, float(velocity)
                self.feed()
            case ["u", "0"]:
                self.feed()
            case ["sc"]:
                self.error = 0
            case ["f", "0"]:
                self.left -= TICK
                self.say(f"{37.5:f} {self.velocity:f}")
            case [letter, *_]:
                self.unknown.append(line)
                self.say("invalid property" if letter in "rw" else "unknown command")
        self.check_watchdog()

    def properties(self):
        return {"fw_version_minor": 5, "axis0.current_state": self.state, "axis0.error": self.error,
                "axis0.config.enable_watchdog": self.watchdog,
                "axis0.motor.current_control.Iq_measured": 0.5 * self.velocity,
                **dict(zip(self.GAINS, self.gains))}

    def say(self, line):
        super().say(line)
        # A state that was asked for is not there at the next line, but is by the one after.
        self.settle()


class ODriveCan(ODrive):
    """Node 3, behind an slcan adapter that acknowledges nothing. Its watchdog has run out."""
    newline = "\r"
    NODE = 3

    def __init__(self):
        super().__init__()
        self.watchdog, self.timeout = True, 0.5
        self.bus_open = False
        self.ticks = 0

    def send(self, command, layout, *values):
        if self.bus_open:
            self.say(f"t{self.NODE << 5 | command:03X}8{struct.pack(layout, *values).hex()}")

    def obey(self, line):
        if line in ("O", "C"):
            self.bus_open = line == "O"
        elif line[0] in "tr" and int(line[1:4], 16) >> 5 == self.NODE:
            self.feed()  # any frame does
            self.frame(line[0], int(line[1:4], 16) & 31, bytes.fromhex(line[5:]))
        elif line != "S5":
            self.unknown.append(line)

    def frame(self, kind, command, data):
        match kind, command:
            case "t", 0x07:
                self.request(*struct.unpack_from("<I", data))
            case "t", 0x0B if data[4:] == struct.pack("<I", 1):
                self.mode = data[0]
            case "t", 0x0D:
                self.target, _ = struct.unpack("<ff", data)
            case "r", 0x14:
                self.send(0x14, "<ff", 0, 0.5 * self.velocity)
            case "t", 0x18:
                self.error = 0
            case "t", 0x1B:
                self.gains = struct.unpack("<ff", data)
            case _:
                self.unknown.append((kind, command, data))

    def tick(self):
        super().tick()
        self.ticks += 1
        self.send(0x09, "<ff", 37.5, self.velocity)
        if self.ticks % 10 == 0:
            self.send(0x01, "<IBBBB", self.error, self.state, 0, 0, 0x80)


class SimpleFoc(Device):
    """Version 2.4.0. It boots enabled, wordy, and with three decimals in its replies."""

    def __init__(self):
        super().__init__()
        self.on = True
        self.gains = [0.5, 10.0]
        self.machine, self.decimals, self.monitored = False, 3, "1100011"
        self.velocity_control = False
        self.target = self.velocity = self.peak = 0

    def answer(self, code, label, value):
        self.monitor()  # so that a reply is never the next line
        text = f"{value:.{self.decimals}f}" if isinstance(value, float) else str(value)
        self.say((code if self.machine else label) + text)

    def obey(self, line):
        line = line[len(line) // 20 * 20:]  # a full buffer is emptied, and then fills again
        match re.fullmatch(r"([@#]|[A-Z]*)(.*)", line).groups():
            case "@", "3":
                self.machine = True
                self.answer("@", "", "machine")
            case "#", decimals:
                self.decimals = int(decimals)
                self.answer("#", "Decimal:", self.decimals)
            case "MC", "1":
                self.velocity_control = True
                self.answer("MC", "Motion:", "vel")
            case "MMS", bits:
                self.monitored = bits
                self.answer("MMS", "Monitor | ", bits)
            case "MMD", loops:
                self.answer("MMD", "Monitor | downsample: ", int(loops))
            case ("MVP" | "MVI") as code, value:
                which = "PI".index(code[2])
                self.gains[which] = float(value or self.gains[which])
                self.answer(code, f"PID vel| {code[2]}: ", self.gains[which])
            case "ME", value:
                self.switch(bool(int(value or self.on)))
                self.answer("ME", "Status: ", int(self.on))
            case "M", value if self.velocity_control:
                self.target = float(value)
                self.answer("M", "Target: ", self.target)
            case _:
                self.unknown.append(line)

    def monitor(self):
        values = self.target, 0.1 * self.velocity, 0, 0, 0, self.velocity, 250
        self.say("\t".join(f"{v:.4f}" for v, bit in zip(values, self.monitored) if bit == "1"))

    def tick(self):
        self.velocity += 0.3 * (self.target * self.on - self.velocity)
        self.peak = max(self.peak, self.velocity)
        self.monitor()


class TcLab(Device):
    """Sketch 2.0.1. Every command is answered, most of them with a bare number."""

    def __init__(self):
        super().__init__()
        self.heat = 0
        self.temperature = self.peak = 22

    def set_heat(self, percent):
        self.heat = min(max(percent, 0), 100)
        self.switch(self.heat > 0)

    def obey(self, line):
        match line.upper().split():
            case ["VER"]:
                self.say("TCLab Firmware 2.0.1 Arduino Uno")
            case ["P1", count]:
                self.say(f"{float(count):.2f}")
            case ["Q1", percent]:
                self.set_heat(float(percent))
                self.say(f"{self.heat:.3f}")
            case ["T1"]:
                self.temperature += 0.15 * (22 + 0.6 * self.heat - self.temperature)
                self.peak = max(self.peak, self.temperature)
                self.say(f"{self.temperature:.3f}")
            case ["X"]:
                self.set_heat(0)
                self.say("Stop")
            case [word, *_]:
                self.unknown.append(line)
                self.set_heat(0)
                self.say(word)


class LakeShore(Device):
    """A Model 336 on loopback TCP. Writes are silent, and the replies to one line are joined."""

    def __init__(self):
        super().__init__()
        self.gains = [10.0, 5.0, 3.0]
        self.range = self.target = 0
        self.kelvin = self.peak = 77

    def open(self):
        self.server = self.resources.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.client = None
        return "%s:%d" % self.server.getsockname()

    def receive(self, seconds):
        if not select.select([self.client or self.server], [], [], seconds)[0]:
            return b""
        if not self.client:
            self.client = self.resources.enter_context(self.server.accept()[0])
            self.link = self.client.fileno()
            return b""
        with contextlib.suppress(ConnectionError):
            if data := self.client.recv(4096):
                return data
        self.client = None
        return b""

    def obey(self, line):
        replies = [self.command(part.lstrip(":")) for part in line.split(";")]
        if any(replies):
            self.say(";".join(filter(None, replies)))

    def command(self, text):
        match re.split("[ ,]", text):
            case ["PID", "1", *gains]:
                self.gains = [round(float(gain), 1) for gain in gains]
            case ["SETP", "1", kelvin]:
                self.target = float(kelvin)
            case ["RANGE", "1", number]:
                self.range = int(number)
                self.switch(self.range > 0)
            case _ if text in self.queries():
                return self.queries()[text]
            case _:
                self.unknown.append(text)

    def queries(self):
        return {"*IDN?": "LSCI,MODEL336,MOCK001/#######,2.9", "OUTMODE? 1": "1,1,0",
                "RAMP? 1": "0,+010.0", "RANGE? 1": str(self.range), "RDGST? A": "000",
                "PID? 1": ",".join(f"{gain:+07.1f}" for gain in self.gains), "HTRST? 1": "0",
                "KRDG? A": f"{self.kelvin:+08.3f}", "HTR? 1": f"{40 * self.on:+06.1f}"}

    def tick(self):
        self.kelvin += 0.1 * ((self.target if self.on else 77) - self.kelvin)
        self.peak = max(self.peak, self.kelvin)

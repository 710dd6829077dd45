"""The example sketch, built on Debian's Arduino core and run on a simulated ATmega328P."""
import os
import pty
import select
import signal
import subprocess
import time
import tty
from pathlib import Path

import pytest

from harness import ROOT, alive, wait_until, worker_of

ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
CORE = ARDUINO / "cores/arduino"
UNO = ["-Os", "-mmcu=atmega328p", "-DF_CPU=16000000L", "-DARDUINO=10819",
       "-DDECIMAL_DIG=__DECIMAL_DIG__",  # Debian's WString.cpp does not compile without it
       "-ffunction-sections", "-fdata-sections", "-I", CORE, "-I", ARDUINO / "variants/standard"]
CXX = ["avr-g++", *UNO, "-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    assert CORE.is_dir(), "install arduino-core-avr"
    folder = tmp_path_factory.mktemp("uno")

    def run(*command):
        subprocess.run(command, cwd=folder, check=True)

    run("avr-gcc", *UNO, "-w", "-c", *CORE.glob("*.c"))
    run(*CXX, "-w", "-fpermissive", "-c", *CORE.glob("*.cpp"))
    run("avr-ar", "rcs", "core.a", *folder.glob("*.o"))
    run(*CXX, "-Wall", "-Wextra", "-Werror", "-include", "Arduino.h", "-Wl,--gc-sections",
        "-x", "c++", ROOT / "examples/arduino/arduino.ino", "-x", "none", "core.a",
        "-o", "sketch.elf")
    run("gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-isystem", "/usr/include/simavr",
        Path(__file__).with_name("avr_board.c"), "-lsimavr", "-o", "avr_board")
    return folder


class Board:
    def __init__(self, built, log):
        far, self.near = pty.openpty()
        tty.setraw(self.near)
        self.port = os.ttyname(self.near)
        self.log = log
        self.unread = b""
        with log.open("w") as duties:
            self.process = subprocess.Popen(
                [built / "avr_board", built / "sketch.elf"], stdin=far, stdout=duties)
        os.close(far)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.near)

    def duties(self):
        """Every value that the PWM has had, read from the chip's registers."""
        assert self.process.poll() is None
        return [int(line) for line in self.log.read_text().split("\n")[:-1] if line.isdigit()]

    def reply(self):
        """The next line that is not telemetry."""
        deadline = time.monotonic() + 30
        while True:
            assert time.monotonic() < deadline, "no reply"
            if b"\n" in self.unread:
                line, self.unread = self.unread.split(b"\n", 1)
                if line[:1].isalpha():
                    return line.decode().strip()
            elif select.select([self.near], [], [], 1)[0]:
                self.unread += os.read(self.near, 4096)

    def ask(self, text):
        os.write(self.near, text.encode() + b"\n")
        return self.reply()

    def gains(self):
        return [float(word[2:]) for word in self.ask("GAINS").split()]


@pytest.fixture
def board(built, tmp_path):
    made = Board(built, tmp_path / "pwm.log")
    try:
        assert made.reply() == "booted"
        yield made
    finally:
        made.close()


def on(board):
    """On a busy machine the simulator can stall for longer than a real board would."""
    return ["arduino.json", "--set", f"rig.port={board.port}",
            "--set", "rig.stale=10", "--set", "rig.timeout=10"]


def test_a_campaign_improves_on_its_start_and_leaves_the_output_off(lab, board):
    lab("init", "arduino")
    assert (lab.folder / "arduino/arduino.ino").is_file()
    lab("run", *on(board), "--trials", 10)

    best = lab.json("best", file="arduino.db")
    assert best["cost"]["mean"] < 0.8 * best["baseline"]["cost"]["mean"]
    assert lab.column("SELECT DISTINCT stop FROM attempts", "arduino.db") == ["confirmed"]
    assert max(board.duties()) > 100 and board.duties()[-1] == 0
    assert board.gains() == pytest.approx([0.1, 0.5, 0], abs=1e-6)

    changes = len(board.duties())
    lab("apply", *on(board), "--force")
    assert board.gains() == pytest.approx(list(best["parameters"].values()), abs=1e-5)
    assert len(board.duties()) == changes


def test_the_watchdog_turns_the_output_off_when_engine_and_worker_are_killed(lab, board):
    lab("init", "arduino")
    engine = lab.start("run", *on(board), "--set", "episode.duration=600")
    wait_until(lambda: board.duties()[-1] > 50)
    both = [worker_of(engine), engine.pid]
    # Frozen first, so that neither sees the other die and sends the stop.
    for number in signal.SIGSTOP, signal.SIGKILL:
        for pid in both:
            os.kill(pid, number)
    wait_until(lambda: not any(map(alive, both)))

    assert board.reply() == "ERR watchdog"
    wait_until(lambda: board.duties()[-1] == 0)
    changes = len(board.duties())
    assert board.ask("PING\nID") == "gaintune pid"
    time.sleep(0.2)
    assert len(board.duties()) == changes, "a late PING must not start it again"


def test_the_sketch_refuses_bad_lines_and_keeps_its_gains(board):
    assert board.ask("P 0.000123\nI 456.5\nD 1e-2\nID") == "gaintune pid"
    for line in "P 0,5", "P nan", "I inf", "D -1", "P ", "P 1x", "R nan", "P 1e30":
        assert board.ask(line) == "ERR bad number", line
    assert board.ask("P 0." + "1" * 40) == "ERR line too long"
    assert board.ask("GOO") == "ERR unknown command"
    assert board.gains() == pytest.approx([0.000123, 456.5, 0.01], rel=1e-3)
    assert board.duties() == [0]

"""A rig for gaintune's `process` driver. Replace Motor with your hardware."""
import json
import queue
import random
import signal
import sys
import threading
from typing import Any

Message = dict[str, Any]


class Motor:
    """A simulated DC motor with a noisy tachometer."""

    def __init__(self, seed: int) -> None:
        self.noise = random.Random(seed)
        self.speed = self.current = self.reading = 0.0

    def step(self, volts: float, dt: float) -> float:
        """Applies a voltage for dt seconds, and returns the speed in rad/s."""
        self.reading += dt / 0.02 * (self.speed - self.reading)
        self.current += dt / 0.02 * (volts - 0.1 * self.speed - self.current)
        self.speed += dt * (40 * self.current - 0.5 * self.speed)
        return self.reading + self.noise.gauss(0, 0.3)

    def stop(self) -> None:
        self.current = 0.0


def send(message: Message) -> None:
    print(json.dumps(message), flush=True)


def listen(inbox: "queue.Queue[Message | None]") -> None:
    """Reads on a thread of its own, so that a stop is heard in mid-episode."""
    for line in sys.stdin:
        inbox.put(json.loads(line))
    inbox.put(None)


def run_episode(motor: Motor, request: Message, inbox: "queue.Queue[Message | None]") -> None:
    gains, episode = request["parameters"], request["episode"]
    dt, target = episode["dt"], episode["references"]["target"]
    integral = volts = 0.0
    for k in range(round(episode["duration"] / dt)):
        if not inbox.empty():  # a stop, or the end of input
            return
        speed = motor.step(volts, dt)
        integral += gains["ki"] * (target - speed) * dt
        volts = max(-24, min(24, gains["kp"] * (target - speed) + integral))
        # Sent as they are measured, so that gaintune can hold the rig to its limits.
        send({"signals": {"t": [k * dt], "speed": [speed], "volts": [volts]}})


def terminate(*_: object) -> None:
    """Leaves by an exception, so that the motor is stopped, and lets no more cut that short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def main() -> None:
    signal.signal(signal.SIGTERM, terminate)
    inbox: "queue.Queue[Message | None]" = queue.Queue()
    threading.Thread(target=listen, args=(inbox,), daemon=True).start()
    while (request := inbox.get()) is not None:
        if "trial" not in request:
            continue  # a stop, for an episode that is over
        motor = Motor(request["seed"])
        try:
            try:
                run_episode(motor, request, inbox)
            finally:
                motor.stop()
        except SystemExit:  # SIGTERM can come with the end of input, in the midst of that stop
            motor.stop()
            raise
        send({"status": "completed"})


if __name__ == "__main__":
    main()

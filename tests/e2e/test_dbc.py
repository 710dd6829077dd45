"""The DBC codec against canmatrix, on random layouts in a file that canmatrix writes."""
import math
import os
import random
import struct
import subprocess
from decimal import Decimal
from pathlib import Path

import canmatrix
import canmatrix.formats
import pytest

BUILD = Path(os.environ.get("GAINTUNE_BUILD", Path(__file__).resolve().parents[2] / "build"))
LAYOUTS = 4000
FACTORS = ["0.001", "0.1", "0.25", "-0.5", "3", "1E-7", "0.0174533", "1E+3"]


def frame_bits(first, size, little):
    """canmatrix counts a big-endian signal's bits from the top of the first byte."""
    return {bit if little else bit ^ 7 for bit in range(first, first + size)}


def random_signal(rng, name, frame_size, taken, multiplex=None):
    """None if its place is not free. Otherwise its bits join `taken`."""
    selects = multiplex == "Multiplexor"
    is_float = not selects and frame_size >= 4 and rng.random() < 0.2
    if is_float:
        size = rng.choice([32, 32, 64]) if frame_size == 8 else 32
    else:
        # Wide signals seldom find room beside others, so an empty frame favours them.
        widest = 8 if selects else rng.choice([4, 16, 64]) if taken else 64
        size = rng.randint(1, min(8 * frame_size, widest))
    little = rng.random() < 0.5
    first = rng.randint(0, 8 * frame_size - size)
    if taken & frame_bits(first, size, little):
        return None
    taken |= frame_bits(first, size, little)
    # A double cannot tell apart the steps of a wider integer once it is scaled.
    scaled = not selects and size <= 40 and rng.random() < 0.5
    factor = Decimal(rng.choice(FACTORS) if scaled else 1)
    offset = factor * rng.randint(-4000, 4000) / 4 if scaled and not is_float else 0
    return canmatrix.Signal(
        name, start_bit=first, size=size, is_little_endian=little, is_float=is_float,
        is_signed=not selects and rng.random() < 0.5, factor=factor, offset=offset,
        min=0, max=0, multiplex=multiplex)


def random_frame(rng, name, arbitration_id):
    size = rng.choice([8, 8, rng.randint(1, 8)])
    taken = set()
    multiplexed = rng.random() < 0.3
    signals = [random_signal(rng, "mux", size, taken, "Multiplexor")] if multiplexed else []
    signals += [random_signal(rng, f"s{i}", size, taken) for i in range(1 if multiplexed else 6)]
    if multiplexed:
        for page in rng.sample(range(2 ** signals[0].size), 2):
            on_page = set(taken)
            signals += [random_signal(rng, f"p{page}_{i}", size, on_page, page) for i in range(4)]
    frame = canmatrix.Frame(name, arbitration_id=arbitration_id, size=size)
    for signal in filter(None, signals):
        frame.add_signal(signal)
    return frame


def random_raw(rng, signal):
    if signal.is_float:
        value = rng.uniform(-1, 1) * 10.0 ** rng.randint(-20, 20)
        return struct.unpack("f", struct.pack("f", value))[0] if signal.size == 32 else value
    least = -2 ** (signal.size - 1) if signal.is_signed else 0
    most = least + 2 ** signal.size - 1
    raw = rng.choice([least, most, rng.randint(least, most), rng.randint(least, most)])
    lost = max(0, raw.bit_length() - 53)
    return raw >> lost << lost


def physical(signal, raw):
    return float(raw) * float(signal.factor) + float(signal.offset)


def random_page(rng, frame):
    return rng.choice([s.mux_val for s in frame.signals if s.mux_val is not None] or [0])


@pytest.fixture(scope="module")
def bus(tmp_path_factory):
    """The frames, and a function that puts questions about them to our codec."""
    rng = random.Random(1)
    ids = [(n, False) for n in rng.sample(range(2 ** 11), LAYOUTS // 2)]
    ids += [(n, True) for n in [0, 0x7FF, *rng.sample(range(2 ** 11, 2 ** 29), LAYOUTS // 2 - 2)]]
    matrix = canmatrix.CanMatrix()
    for index, (number, extended) in enumerate(ids):
        matrix.add_frame(random_frame(rng, f"F{index}", canmatrix.ArbitrationId(number, extended)))
    path = tmp_path_factory.mktemp("dbc") / "random.dbc"
    canmatrix.formats.dumpp({"": matrix}, str(path))

    def ask(questions):
        done = subprocess.run([BUILD / "tests/dbc_codec", path], input="\n".join(questions),
                              stdout=subprocess.PIPE, text=True, check=True, timeout=60)
        answers = done.stdout.splitlines()
        assert len(answers) == len(questions)
        return answers

    return matrix.frames, ask


def test_the_layouts_cover_every_width_order_and_kind(bus):
    frames, _ = bus
    signals = [signal for frame in frames for signal in frame.signals]
    integers = {(s.size, s.is_little_endian, s.is_signed) for s in signals if not s.is_float}
    assert len(integers) == 64 * 2 * 2
    assert len({(s.size, s.is_little_endian) for s in signals if s.is_float}) == 2 * 2
    assert sum(s.mux_val is not None for s in signals) > LAYOUTS // 2


def test_ids_and_lengths_agree(bus):
    frames, ask = bus
    assert ask(["list"])[0].split() == [
        f"{f.name}:{f.arbitration_id.id}:{f.arbitration_id.extended:d}:{f.size}" for f in frames]


def test_encoding_agrees(bus):
    frames, ask = bus
    rng = random.Random(2)
    questions, expected = [], []
    for frame in frames * 2:
        page = random_page(rng, frame)
        given = [s for s in frame.signals
                 if not s.is_multiplexer and s.mux_val in (None, page) and rng.random() < 0.9]
        raws, words = {"mux": page}, []
        for signal in given:
            raws[signal.name] = raw = random_raw(rng, signal)
            if not signal.is_float and signal.size <= 40:
                raw += rng.uniform(-0.45, 0.45)
            words.append(f"{signal.name}={physical(signal, raw)!r}")
        if frame.is_multiplexed and all(s.mux_val is None for s in given):
            words.append(f"mux={page}")
        questions.append(f"encode {frame.name} {' '.join(words)}")
        expected.append(frame.encode(raws).hex())
    for question, ours, theirs in zip(questions, ask(questions), expected):
        assert ours == theirs, question


def test_decoding_agrees(bus):
    frames, ask = bus
    rng = random.Random(3)
    cases = []
    for frame in frames:
        page = random_page(rng, frame)
        raws = {s.name: random_raw(rng, s) for s in frame.signals}
        cases += [(frame, rng.randbytes(frame.size)), (frame, frame.encode({**raws, "mux": page}))]
    questions = [f"decode {frame.name} {data.hex()}" for frame, data in cases]
    for (frame, data), question, answer in zip(cases, questions, ask(questions)):
        ours = dict(word.split("=") for word in answer.split())
        theirs = frame.decode(data)
        assert ours.keys() == theirs.keys(), question
        for name, decoded in theirs.items():
            value, wanted = float(ours[name]), physical(decoded.signal, decoded.raw_value)
            # The margin is for a processor that fuses the multiplication and the addition.
            margin = 1e-15 * abs(float(decoded.signal.offset))
            assert (math.isclose(value, wanted, rel_tol=1e-15, abs_tol=margin)
                    or (math.isnan(value) and math.isnan(wanted))), (question, name)

"""Turns python-can's messages into physical values and back, with canmatrix."""
from decimal import Decimal

import can
import canmatrix.formats


class Codec:
    def __init__(self, dbc, node_offset=0):
        frames = canmatrix.formats.loadp_flat(str(dbc)).frames
        self.frames = {frame.name: frame for frame in frames}
        self.ids = {f.name: (f.arbitration_id.id + node_offset, bool(f.arbitration_id.extended))
                    for f in frames}
        self.names = {identity: name for name, identity in self.ids.items()}

    def name(self, message):
        """None if the message is not this node's."""
        return self.names.get((message.arbitration_id, message.is_extended_id))

    def encode(self, name, values):
        frame = self.frames[name]
        raw = {key: frame.signal_by_name(key).phys2raw(
            value if isinstance(value, str) else Decimal(str(value)))
            for key, value in values.items()}
        number, extended = self.ids[name]
        return can.Message(arbitration_id=number, is_extended_id=extended, data=frame.encode(raw))

    def decode(self, message):
        signals = self.frames[self.name(message)].decode(message.data)
        return {key: decoded.signal.values.get(decoded.raw_value, float(decoded.phys_value))
                for key, decoded in signals.items()}

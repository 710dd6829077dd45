"""Runs socketcan_cases.py on Debian's kernel, all in one boot, since few hosts have vcan."""
import os
import re
from pathlib import Path

import guest
from harness import BUILD, ROOT

# qemu emulates AVX2 and FMA but not AVX-512, which a native build may use.
GUEST_BUILD = Path(os.environ.get("GAINTUNE_PORTABLE_BUILD", BUILD))
CASES = "tests/heavy/socketcan_cases.py"

SCRIPT = f"""
export GAINTUNE_BUILD=/build PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
cd /source
python3 -B -m pytest --color=no --tb=short --durations=0 {CASES}
"""


def test_the_can_driver_on_socketcan(tmp_path):
    status, console = guest.run(SCRIPT, {"source": ROOT, "build": GUEST_BUILD.resolve()},
                                cache=BUILD / "guest-kernel", scratch=tmp_path, seconds=600)
    print(console)
    assert status == 0, "see the guest's console; for signal 4, set GAINTUNE_PORTABLE_BUILD"
    cases = len(re.findall("^def test_", (ROOT / CASES).read_text(), re.MULTILINE))
    assert f"\n{cases} passed" in console

import signal

import pytest

from browser import Browser
from harness import Lab
from text_device import TextDevice

# Ignored signals are inherited, as under nohup, and some tests send these.
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path)
    yield made
    made.close()


@pytest.fixture
def device(tmp_path):
    made = TextDevice(tmp_path / "port")
    yield made
    made.close()


@pytest.fixture(scope="session")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium, lab):
    """It leaves its page before the lab is cleared away. An error in the console fails the test."""
    chromium.emulate()
    yield chromium
    errors = chromium.errors()
    chromium.driver.get("about:blank")
    chromium.errors()
    assert errors == []

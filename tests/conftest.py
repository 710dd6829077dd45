import pytest

from harness import Lab
from text_device import TextDevice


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

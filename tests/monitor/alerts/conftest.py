import pytest

from tests.monitor.alerts.support import NOW, Live
from windvane.monitor import clock


@pytest.fixture
def live(store, monkeypatch):
    live = Live(store, NOW)
    monkeypatch.setattr(clock, "now", lambda: live.now)
    return live

from datetime import UTC, datetime

import pytest

from saidwhy.proxy.audit.caps import reading_caps, user_caps
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from saidwhy.proxy.store.ledger import Ledger


def test_under_overload_readings_go_first_and_replays_still_get_half_the_day(tmp_path):
    settings, now = Settings(data_dir=tmp_path), datetime(2030, 1, 1, tzinfo=UTC).timestamp()
    ledger = Ledger(open_store(settings).database, lambda: now)
    caps = [choose(settings, settings.route("default"), paced=True) for choose in (reading_caps, user_caps)]

    def all_that_is_allowed(caps):
        return sum(20_000 for _ in iter(lambda: ledger.reserve(caps, 20_000), None))

    hours = []
    for _ in range(24):
        hours.append([all_that_is_allowed(own) for own in caps])
        now += 3600
    readings, replays = zip(*hours, strict=True)
    assert hours[0] == [400_000, 0] and all(readings) and all(replays[5:])
    assert (sum(readings), sum(replays)) == pytest.approx((1_000_000, 1_000_000), rel=0.07)
    assert sum(readings) + sum(replays) <= settings.daily_tokens

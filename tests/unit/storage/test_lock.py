import pytest
from lock_holder import other_driver

from noc_core.errors import LockedError
from noc_core.storage.lock import hold


def test_a_live_driver_blocks_and_a_killed_one_does_not(tmp_path):
    run = str(tmp_path / "run")
    with other_driver(run) as driver, pytest.raises(LockedError, match=f"process {driver.pid} "), hold(run):
        pass
    with hold(run), pytest.raises(LockedError), hold(run):
        pass

from contextlib import nullcontext

import pytest
from lock_holder import other_driver

from noc_core.errors import LockedError
from noc_core.filesystems.lock import hold


def test_a_live_driver_blocks_and_a_killed_one_does_not(tmp_path):
    run = str(tmp_path / "run")
    with other_driver(run) as driver, pytest.raises(LockedError, match=f"process {driver.pid} "), hold(run):
        pass
    with hold(run), pytest.raises(LockedError), hold(run):
        pass


@pytest.mark.parametrize("replaced", [False, True])
def test_a_driver_whose_lock_is_deleted_publishes_nothing(tmp_path, replaced):
    with other_driver(str(tmp_path)) as driver:
        (tmp_path / ".lock").unlink()
        with hold(str(tmp_path)) if replaced else nullcontext():
            assert "lost its lock" in driver.communicate("\n", timeout=60)[1]
    assert {path.name for path in tmp_path.iterdir()} <= {".lock"}

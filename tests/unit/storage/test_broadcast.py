import pytest

from noc_core.errors import InputError, NocError
from noc_core.storage.broadcast import Broadcast


def test_rival_attempts_keep_their_own_values(tmp_path):
    names = [Broadcast(str(tmp_path)).publish("step-1/counts", data) for data in (b"a", b"b", b"a")]
    assert [Broadcast(str(tmp_path)).fetch(name) for name in names] == [b"a", b"b", b"a"]
    assert names[0] == names[2]


def test_damaged_and_missing_copies_are_refused(tmp_path):
    broadcast = Broadcast(str(tmp_path))
    name = broadcast.publish("counts", b"right")
    (tmp_path / name).write_bytes(b"wrong")
    with pytest.raises(NocError, match="damaged"):
        broadcast.fetch(name)
    (tmp_path / name).unlink()
    with pytest.raises(NocError, match="missing"):
        broadcast.fetch(name)


def test_a_malformed_server_is_refused(tmp_path):
    with pytest.raises(InputError, match="HOST:PORT"):
        Broadcast(str(tmp_path), ["host:port"])

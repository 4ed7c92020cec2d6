"""A task on a Kerberos cluster has no ticket, only the delegation tokens that YARN hands its container."""

import base64
import io

from noc_core.errors import NocError

HEADER = b"HDTS\0"  # Hadoop's Credentials file, in its Writable layout


def find(credentials: bytes, kind: str, service: str = "") -> str:
    """Encodes a token of that kind for WebHDFS, preferring one whose service name holds `service`."""
    tokens = []
    stream = io.BytesIO(credentials)
    if stream.read(len(HEADER)) == HEADER:
        for _ in range(_length(stream)):
            _field(stream)  # alias
            start = stream.tell()
            _identifier, _password, its_kind, its_service = (_field(stream) for _ in range(4))
            if its_kind.decode() == kind:
                tokens.append((service in its_service.decode(), credentials[start : stream.tell()]))
    if not tokens:
        raise NocError(f"This container was given no {kind}. Run kinit before starting the driver.")
    return base64.urlsafe_b64encode(max(tokens)[1]).decode().rstrip("=")


def _field(stream: io.BytesIO) -> bytes:
    return stream.read(_length(stream))


def _length(stream: io.BytesIO) -> int:
    """Below 128 a length is its own byte; otherwise that byte is 144 less the number that follow."""
    first = stream.read(1)[0]
    return first if first < 128 else int.from_bytes(stream.read(144 - first), "big")

"""Reads the TOML files of --config and --guide."""

from typing import Any

import tomli

from noc_core.errors import InputError
from noc_core.filesystems import files

MOST_BYTES = 5_000_000


def read_toml(path: str, option: str) -> dict[str, Any]:
    try:
        with files.open_binary(files.absolute(path)) as stream:
            data = stream.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise InputError(f"{path} is over the limit of {MOST_BYTES:,} bytes. Check {option}.")
        return tomli.loads(data.decode("utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check {option}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML, in UTF-8: {error}.") from None
    except RecursionError:
        raise InputError(f"{path} nests too deeply. Give each name a plain value or one list.") from None

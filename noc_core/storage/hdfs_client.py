"""Calls to WebHDFS: who makes them, how they are retried, and what their failures mean."""

import errno
import getpass
import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

import hdfs
import requests
import urllib3

from noc_core.errors import InputError, NocError
from noc_core.storage import hadoop_conf, hadoop_tokens

TIMEOUT_SECONDS = (5, 60)  # to connect, and between bytes
RETRY_WAITS = (0.2, 1, 2, 4, 8)  # seconds; each attempt tries every NameNode
NETWORK_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)

# Exceptions that another attempt will not cure.
REMEDIES = {
    "AccessControlException": "Grant this user access, or set HADOOP_USER_NAME to a user who has it.",
    "SecurityException": "Check your credentials.",
    "InvalidToken": "Run kinit, then the same command again.",
    "DSQuotaExceededException": "Free some space or raise the quota, then run the same command again.",
    "NSQuotaExceededException": "Delete some files or raise the quota, then run the same command again.",
    "FileAlreadyExistsException": "Move it away, or choose another path.",
    "ParentNotDirectoryException": "Choose another path.",
    "IllegalArgumentException": "Check the path.",
    "InvalidPathException": "Check the path.",
}
UNWELL = "Check with `hdfs dfsadmin -report` that HDFS is up and has room, then run the same command again."

Result = TypeVar("Result")


def split(uri: str) -> tuple[str, str]:
    """Authority and path. Not urlsplit, because ? and # are ordinary characters in a file's name."""
    authority, _, path = uri.removeprefix("hdfs://").partition("/")
    return authority, "/" + path.lstrip("/")


def user() -> str:
    return os.environ.get("HADOOP_USER_NAME") or getpass.getuser()


def home(uri: str) -> str:
    """The user's folder on the same HDFS."""
    return f"hdfs://{split(uri)[0]}/user/{user()}"


def call(action: str, uri: str, operation: Callable[[hdfs.Client, str], Result]) -> Result:
    """Run `operation(client, path)`, which must be safe to repeat."""
    authority, path = split(uri)
    client = _connect(hadoop_conf.webhdfs_urls(authority), user(), hadoop_conf.uses_kerberos(), authority)
    waits = iter(RETRY_WAITS)
    while True:
        try:
            return operation(client, path)
        except hdfs.HdfsError as error:
            reason = str(error.message).strip().partition("\n")[0][:400].rstrip(".")
            # HDFS reports a path that runs through a file as a lack of access.
            if action == "read" and (
                error.exception == "FileNotFoundException" or "is not a directory" in reason
            ):
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), uri) from None
            remedy = REMEDIES.get(error.exception)
            if reason.startswith("Authentication failure"):
                remedy = "If the cluster uses Kerberos, run kinit and set NOC_HDFS_AUTH=kerberos."
            failure = NocError(f"Cannot {action} {uri}: {reason}. {remedy or UNWELL}")
            if remedy:
                raise failure from error
        except NETWORK_ERRORS as error:
            failure = NocError(
                f"Cannot {action} {uri}: no answer from WebHDFS at {client.url} or from its DataNodes "
                f"({type(error).__name__}). Check that they are up and reachable from here, or set "
                "NOC_WEBHDFS to the NameNode's HTTP address; then run the same command again."
            )
        if (wait := next(waits, None)) is None:
            raise failure
        time.sleep(wait)


@cache
def _connect(urls: str, user: str, kerberos: bool, authority: str) -> hdfs.Client:
    if not kerberos:
        return hdfs.InsecureClient(urls, user=user, timeout=TIMEOUT_SECONDS)
    if credentials := os.environ.get("HADOOP_TOKEN_FILE_LOCATION"):
        token = hadoop_tokens.find(Path(credentials).read_bytes(), "HDFS_DELEGATION_TOKEN", authority)
        return hdfs.TokenClient(urls, token, timeout=TIMEOUT_SECONDS)
    try:
        from hdfs.ext.kerberos import KerberosClient
    except ImportError:
        raise InputError("This HDFS uses Kerberos. Install noc with its extra: noc[kerberos].") from None
    return KerberosClient(urls, timeout=TIMEOUT_SECONDS)

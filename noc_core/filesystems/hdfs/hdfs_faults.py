"""Explains what a failed call to WebHDFS means, and what mends it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import hdfs
import requests
import urllib3

from noc_core.filesystems.hdfs import hadoop_conf

ERRORS = (hdfs.HdfsError, requests.RequestException, urllib3.exceptions.HTTPError)

# Exceptions that another attempt will not cure.
REMEDIES = {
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

# A NameNode that is not active yet cannot check a task's token, and calls that a SecurityException.
NOT_ACTIVE = re.compile(rb"Failed to obtain user group information: [^/]*(Standby|Retriable)Exception")


class Fault(NamedTuple):
    cause: str
    remedy: str
    lasting: bool  # another attempt would meet it too


def refuse_non_answer(response: requests.Response, **_: Any) -> None:
    """A foreign error page, or a standby's, counts as no answer, so that the next NameNode is asked."""
    if response.ok or response.status_code == 401:
        return
    if b'"RemoteException"' not in response.content or NOT_ACTIVE.search(response.content):
        raise requests.ConnectionError(request=response.request, response=response)


def is_missing(error: Exception) -> bool:
    # HDFS reports a path that runs through a file as a lack of access.
    return isinstance(error, hdfs.HdfsError) and (
        error.exception == "FileNotFoundException" or "is not a directory" in str(error.message)
    )


def explain(error: Exception, urls: Sequence[str]) -> Fault:
    return _refusal(error) if isinstance(error, hdfs.HdfsError) else _silence(error, urls)


def _refusal(error: hdfs.HdfsError) -> Fault:
    cause = str(error.message).strip().partition("\n")[0][:400].rstrip(".")
    kerberos = hadoop_conf.uses_kerberos()
    if cause.startswith("Authentication failure"):
        if kerberos:
            remedy = "Run kinit, or name a keytab in KRB5_CLIENT_KTNAME; `klist` shows the ticket."
            return Fault("there is no Kerberos ticket that HDFS accepts", remedy, True)
        remedy = "If it uses Kerberos, run kinit, and set HADOOP_CONF_DIR or NOC_HDFS_AUTH=kerberos."
        return Fault("HDFS asks for credentials", remedy, True)
    if error.exception == "AccessControlException":
        switch = "run kinit as" if kerberos else "set HADOOP_USER_NAME to"
        return Fault(cause, f"Grant this user access, or {switch} a user who has it.", True)
    return Fault(cause, REMEDIES.get(error.exception, UNWELL), error.exception in REMEDIES)


def _silence(error: Exception, urls: Sequence[str]) -> Fault:
    """Quotes no more than the host of a request, whose address may hold a token."""
    url = getattr(getattr(error, "request", None), "url", None) or urls[0]
    host = urlsplit(url).netloc
    if untrusted := re.search(r"certificate verify failed: ([^(]*)", str(error)):
        return Fault(
            f"the certificate of {host} is not trusted ({untrusted[1].strip()})",
            "Set REQUESTS_CA_BUNDLE to a PEM file of the site's CA, and use the name on the certificate.",
            True,
        )
    response = getattr(error, "response", None)
    detail = type(error).__name__ if response is None else f"HTTP {response.status_code}"
    if requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url)):
        return Fault(
            f"the proxy in {urlsplit(url).scheme}_proxy did not reach {host} ({detail})",
            "Add the NameNodes and DataNodes, or their domain, to no_proxy.",
            False,
        )
    return Fault(
        f"no answer from WebHDFS at {';'.join(urls)} or from its DataNodes ({detail})",
        "Check that they are up and reachable from here, or set NOC_WEBHDFS to the NameNode's HTTP address; "
        "then run the same command again.",
        False,
    )

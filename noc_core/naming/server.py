"""Talks to a server that has OpenAI's chat protocol."""

import ipaddress
import json
import time
import urllib.request
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from noc_core.errors import InputError, NocError

KEY_VARIABLE = "NOC_LLM_API_KEY"
MOST_TOKENS = 2048  # of a reply; some models think aloud first
MOST_BYTES = 1_000_000
BUSY, BUSY_TRIES, BUSY_SECONDS = (429, 503), 3, 5
REMEDIES = {
    **dict.fromkeys((401, 403), f"Put its key in {KEY_VARIABLE}"),
    **dict.fromkeys((404, 405), "Check --llm-url, which mostly ends in /v1, and --llm-model"),
    **dict.fromkeys(range(300, 400), "noc follows no redirect, so give the new address as --llm-url"),
}

Message = dict[str, str]


class NoAnswerError(Exception):
    """The server failed this request, and may answer the next."""


class BadReplyError(Exception):
    """The model answered, but with no name. The message says what is wrong with "it"."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key and the texts go only where the user said."""

    def redirect_request(self, *arguments: object) -> None:
        return None


class Server:
    def __init__(self, url: str, model: str, key: str, seconds: float) -> None:
        try:
            parts = urlsplit(url.strip())
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or not _is_plain(url.strip()) or "@" in parts.netloc:
            raise InputError(
                "--llm-url must be like http://localhost:8080/v1, with no password in it. "
                f"A key goes in {KEY_VARIABLE}."
            )
        if not _is_plain(key := key.strip()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = parts._replace(path=f"{path}/chat/completions").geturl()
        self.address = self._url.partition("?")[0]  # a query may hold a secret
        self.model, self._key, self._seconds = model, key, seconds
        # A proxy would carry the texts away from a server that is on this machine.
        proxies = urllib.request.ProxyHandler({} if _is_loopback(str(parts.hostname)) else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)

    def ask(self, messages: list[Message]) -> str:
        """Gives the reply. It raises NocError if no later request would fare better."""
        body = {"model": self.model, "messages": messages, "max_completion_tokens": MOST_TOKENS}
        headers = {"Content-Type": "application/json", "User-Agent": "noc"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        answer = self._send(urllib.request.Request(self._url, json.dumps(body).encode(), headers))
        try:
            choice = json.loads(answer)["choices"][0]
            reply, is_cut = choice["message"]["content"], choice.get("finish_reason") == "length"
        except (ValueError, LookupError, TypeError, RecursionError):
            raise NoAnswerError("the answer is no chat completion") from None
        if is_cut or not isinstance(reply, str):
            raise BadReplyError("it was cut off" if is_cut else "it holds no text")
        return reply

    def _send(self, request: urllib.request.Request, tries: int = BUSY_TRIES) -> bytes:
        deadline = time.monotonic() + self._seconds
        try:
            with self._opener.open(request, timeout=self._seconds) as response:
                return _read(response, deadline)
        except HTTPError as error:
            with error:
                status = f"{error.code} {self._complaint(error)}".strip()
            if error.code in REMEDIES:
                raise NocError(f"{self.address} answered {status}. {REMEDIES[error.code]}.") from None
            if error.code not in BUSY or tries == 1:
                raise NoAnswerError(f"the server answered {status}") from None
            asked = error.headers.get("Retry-After", "")
            time.sleep(min(float(asked) if asked.isdecimal() else BUSY_SECONDS, self._seconds))
            return self._send(request, tries - 1)
        except URLError as error:
            raise NocError(
                f"Cannot reach {self.address}: {error.reason}. Start the server, or check --llm-url."
            ) from None
        except TimeoutError:
            raise NoAnswerError(f"no answer came in {self._seconds:g} s (--llm-timeout)") from None
        except (OSError, HTTPException) as error:
            raise NoAnswerError(f"the connection broke ({type(error).__name__})") from None

    def _complaint(self, error: HTTPError) -> str:
        """Gives the server's own words, which may repeat the key."""
        with suppress(OSError, HTTPException, ValueError, LookupError, TypeError, RecursionError):
            words = " ".join(str(json.loads(error.read(MOST_BYTES))["error"]["message"]).split())
            return f"({(words.replace(self._key, '...') if self._key else words)[:200]})"
        return ""


def _read(response: HTTPResponse, deadline: float) -> bytes:
    """The socket's time-out starts again at each byte, so the whole has a deadline too."""
    answer = b""
    while piece := response.read1(MOST_BYTES):
        if len(answer := answer + piece) > MOST_BYTES:
            raise NoAnswerError(f"the answer has over {MOST_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise TimeoutError
    return answer


def _is_plain(text: str) -> bool:
    return all("!" <= character <= "~" for character in text)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"

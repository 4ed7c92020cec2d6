"""A small server with OpenAI's chat protocol, on loopback. Imports no product code."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop"):
    return json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]})


def after_its_terms(material):
    return f"About {material['key terms'].split(',')[0]}"


class Chat(ThreadingHTTPServer):
    """`answer` takes a request's topic, and gives a reply, or a status with a body and headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.requests, self.closing = after_its_terms, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = "--llm-url", self.url, "--llm-model", "tiny"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        material = json.loads(body["messages"][-1]["content"])
        self.server.requests.append(body | {"path": self.path, "headers": self.headers, "topic": material})
        answer = self.server.answer(material)
        status, content, headers = answer if isinstance(answer, tuple) else (200, completion(answer), {})
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            for piece in [content] if isinstance(content, str) else content:
                self.wfile.write(piece.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_server():
    with Chat() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()

"""A stand-in for a model server, on loopback. It speaks both APIs and says what its script says."""

import json
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from counterhand.owner.ask.agent.conversation import Conversation
from counterhand.owner.ask.models import chat_model
from counterhand.owner.ask.policy import DataPolicy
from counterhand.settings.model import ModelSettings


class Raw(NamedTuple):
    status: int
    body: object
    headers: tuple = ()


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict | None


def calls(*wanted, **fields):
    """A reply that calls tools, each given as (name, arguments)."""
    return {"calls": wanted, **fields}


def call(name, **arguments):
    return calls((name, arguments))


def said(message):
    """Without the examples that stand before a first question."""
    return message["content"].rpartition("My question: ")[2]


class ModelServer(ThreadingHTTPServer):
    """A line of the script is text, `calls(…)`, `Raw`, or a function from the request's body to one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = [], []
        self.installed = [{"name": "qwen3:4b-instruct"}]
        self.otherwise = Raw(500, {"error": "the script has ended"})
        self.stopping = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that gave up has closed its socket."""

    @property
    def chats(self):
        return [request.body for request in self.requests if request.body]

    def last_told(self):
        return said(self.chats[-1]["messages"][-1])

    def settings(self, provider="ollama", **others):
        return ModelSettings(
            provider=provider, **{"base_url": self.url + "/v1" * (provider == "openai"), **others}
        )

    def conversation(self, toolbox, provider="ollama", **others):
        model = chat_model(self.settings(provider, **others))
        return Conversation(model, toolbox, DataPolicy(model, lambda: "demo"), lambda: date(2026, 6, 17))

    def answer(self, request):
        self.requests.append(request)
        if request.body is None:
            is_ollama = request.path.endswith("/api/tags") and self.installed is not None
            return Raw(200, {"models": self.installed}) if is_ollama else Raw(404, "not found")
        line = self.script.pop(0) if self.script else self.otherwise
        line = line(request.body) if callable(line) else line
        if isinstance(line, Raw):
            return line
        fields = {"content": line} if isinstance(line, str) else dict(line)
        return Raw(200, (_as_ollama if request.path.endswith("/api/chat") else _as_openai)(**fields))


def _as_ollama(calls=(), end="stop", tokens=10, **message):
    made = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    message = {"role": "assistant", "content": "", "tool_calls": made, **message}
    return {
        "message": message,
        "done": True,
        "done_reason": end,
        "prompt_eval_count": 100,
        "eval_count": tokens,
    }


def _as_openai(calls=(), end="stop", **message):
    made = [
        {
            "id": f"id{place}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for place, (name, given) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": None, "tool_calls": made or None, **message}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return {"choices": [{"message": message, "finish_reason": end}], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, body, extra = self.server.answer(Request(self.path, headers, json.loads(sent or "null")))
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in (("content-length", len(data)), *extra):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass

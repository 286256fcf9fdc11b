"""Asks the worker: a line of JSON out and a line back. No two threads or processes use one connection at once."""

from __future__ import annotations

import contextvars
import functools
import json
import os
import socket
from typing import Any

# In the environment, where the children that `multiprocessing` spawns find it too.
VARIABLE = "DAGWIRE_PYTHON_SOCKET"
address, _, process_token = os.environ.get(VARIABLE, "").partition(" ")
# Set where one process works for many tasks.
task_token: contextvars.ContextVar[str | None] = contextvars.ContextVar("task_token", default=None)
idle: list[socket.socket] = []
os.register_at_fork(after_in_child=idle.clear)


def become(token: str) -> None:
    global process_token
    process_token = token
    os.environ[VARIABLE] = f"{address} {token}"


def plain(value: Any) -> Any:
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, (set, frozenset)):
        return list(value)
    if isinstance(value, os.PathLike) or type(value).__name__ in ("Decimal", "UUID"):
        return str(value)
    raise TypeError(f"A value of type {type(value).__name__} cannot be stored as JSON")


def exact(digits: str) -> None:
    if abs(int(digits)) > 2**53:
        raise ValueError(f"The integer {digits} is too large to be stored exactly: make it a string")


def connection() -> socket.socket:
    try:
        return idle.pop()
    except IndexError:
        pass
    if not address:
        raise RuntimeError(f"This process cannot reach its task, as it was started without {VARIABLE}")
    channel = socket.socket(socket.AF_UNIX)
    # The task may have set a default timeout for its own sockets.
    channel.settimeout(None)
    channel.connect(address.replace("@", "\0", 1))
    return channel


def ask(op: str, **fields: Any) -> dict[str, Any]:
    line = json.dumps(dict(fields, op=op, token=task_token.get() or process_token), default=plain, allow_nan=False)
    if op in ("returned", "push"):
        json.loads(line, parse_int=exact)
    channel = connection()
    channel.sendall(line.encode() + b"\n")
    with channel.makefile("rb") as replies:
        reply: dict[str, Any] = json.loads(replies.readline() or '{"error": "The task has ended"}')
    # Not in a `finally`: after an interruption, such as a timeout, the reply may still be on its way.
    idle.append(channel)
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply


@functools.lru_cache(None)
def described_call() -> Any:
    """What the context of a `python` task is made of."""
    return ask("context")["value"]

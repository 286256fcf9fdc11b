"""A Python process that calls whatever the worker tells it to. It is warmed once, and forked for each piece of work."""

from __future__ import annotations

import gc
import importlib
import os
import signal
import traceback
from typing import Any

from dagwire_channel import ask, become

forks: dict[int, str] = {}


def send_output_to(path: str) -> int:
    """A named pipe, since a socket cannot be opened again as /dev/stdout. The worker opens it, then removes it."""
    os.mkfifo(path, 0o600)
    pipe = os.open(path, os.O_RDWR)
    os.dup2(pipe, 1)
    os.dup2(pipe, 2)
    os.close(pipe)
    return os.getpid()


def report_exits(*_: object) -> None:
    while forks:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        if pid == 0:
            return
        if token := forks.pop(pid, None):
            ended = signal.Signals(os.WTERMSIG(status)).name if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
            ask("exited", fork=token, exit=ended)


def fork(token: str, output: str, session: bool) -> int:
    """Both processes go on serving, the new one under `token`."""
    # A collection would write to every object, and so copy the memory that the two share.
    gc.freeze()
    signal.signal(signal.SIGCHLD, report_exits)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    try:
        if pid := os.fork():
            forks[pid] = token
            return pid
        forks.clear()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    if session:
        os.setsid()
    become(token)
    return send_output_to(output)


def serve() -> None:
    result: dict[str, Any] = {"value": send_output_to(os.environ.pop("DAGWIRE_PYTHON_OUTPUT"))}
    while True:
        order = ask("next", **result)["value"]
        try:
            function = getattr(importlib.import_module(order["module"]), order["function"])
            result = {"value": function(**order["args"])}
        except Exception as error:
            result = {"error": {"name": type(error).__name__, "message": str(error), "stack": traceback.format_exc()}}


if __name__ == "__main__":
    serve()

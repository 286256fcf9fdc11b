"""Makes `breakpoint()` work under `dagwire tasks test`, where a task's Python process has no terminal of its own."""

import os
import pdb
import socket
import sys


def set_trace() -> None:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(os.environ["DAGWIRE_DEBUGGER_SOCKET"])
    commands = connection.makefile("r", encoding="utf-8")
    replies = connection.makefile("w", encoding="utf-8")
    pdb.Pdb(stdin=commands, stdout=replies).set_trace(sys._getframe(1))

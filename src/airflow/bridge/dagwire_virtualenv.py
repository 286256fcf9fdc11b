"""A script in another Python environment that has Airflow expects Airflow's own frames, on its standard input."""

from __future__ import annotations

import os
import socket
import threading
from typing import Any

import msgspec
from airflow.sdk.execution_time import comms


def relay(supervisor: Any) -> None:
    ours, theirs = socket.socketpair()
    os.dup2(theirs.fileno(), 0)

    def serve() -> None:
        while length := ours.recv(4, socket.MSG_WAITALL):
            number, body = msgspec.msgpack.decode(ours.recv(int.from_bytes(length, "big"), socket.MSG_WAITALL))
            request = supervisor.requests.validate_python(body)
            if isinstance(request, comms.ResendLoggingFD):
                socket.send_fds(
                    ours, [comms._ResponseFrame(number, comms.SentFDs(fds=[]).model_dump()).as_bytes()], [1]
                )
                continue
            try:
                reply = supervisor.send(request)
                frame = comms._ResponseFrame(number, reply and reply.model_dump(by_alias=True))
            except BaseException as error:
                frame = comms._ResponseFrame(number, error={"type": "ErrorResponse", "detail": {"message": str(error)}})
            ours.sendall(frame.as_bytes())

    threading.Thread(target=serve, daemon=True).start()

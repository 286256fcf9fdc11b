"""Sees what a DAG file does while it loads."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MethodType
from typing import Any

# One of the ids of sys.monitoring that Python has not set aside for debuggers and profilers.
TOOL = 4


class Observer:
    def __init__(self, is_local: Callable[[str], bool]) -> None:
        self.is_local, self.on, self.connected = is_local, False, False
        self.files: set[str] = set()
        # The functions that the user's own code called, and `urandom` whoever called it.
        self.calls: set[str] = set()
        # An audit hook cannot be removed, only switched off.
        sys.addaudithook(lambda event, args: self.hear(event, args) if self.on else None)

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(args[0], int) and args[2] & os.O_ACCMODE == os.O_RDONLY:
            self.files.add(os.path.abspath(os.fsdecode(args[0])))
        elif event == "socket.connect":
            self.connected |= isinstance(args[1], tuple)
        elif event in ("os.listdir", "os.scandir") and "importlib" not in sys._getframe(2).f_code.co_filename:
            self.files.add(os.path.abspath(str(args[0] or ".")))

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        real = os.urandom

        def urandom(size: int, /) -> bytes:
            self.calls.add("urandom")
            return real(size)

        self.on, os.urandom = True, urandom
        try:
            with self.monitoring() if hasattr(sys, "monitoring") else self.profiling():
                yield
        finally:
            self.on, os.urandom = False, real

    def is_users(self, code: CodeType) -> bool:
        return not code.co_filename.startswith("<") and self.is_local(code.co_filename)

    @contextlib.contextmanager
    def monitoring(self) -> Iterator[None]:
        monitor: Any = vars(sys)["monitoring"]

        def note(code: CodeType, _offset: int, called: object, _argument: object) -> Any:
            if not self.is_users(code):
                return monitor.DISABLE
            if type(called) in (FunctionType, BuiltinFunctionType, MethodType):
                self.calls.add(getattr(called, "__qualname__", ""))

        monitor.use_tool_id(TOOL, "dagwire")
        monitor.register_callback(TOOL, monitor.events.CALL, note)
        monitor.set_events(TOOL, monitor.events.CALL)
        try:
            yield
        finally:
            monitor.set_events(TOOL, 0)
            monitor.free_tool_id(TOOL)

    @contextlib.contextmanager
    def profiling(self) -> Iterator[None]:
        """Slower, since it hears every library's calls too. For Python before 3.12."""

        def note(frame: FrameType, event: str, called: Any) -> None:
            if event == "c_call" and self.is_users(frame.f_code):
                self.calls.add(called.__qualname__)
            elif event == "call" and frame.f_back and self.is_users(frame.f_back.f_code):
                self.calls.add(frame.f_code.co_name)

        sys.setprofile(note)
        try:
            yield
        finally:
            sys.setprofile(None)

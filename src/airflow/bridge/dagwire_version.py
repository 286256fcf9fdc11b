"""Code comes from the copy of a run's version, while its paths, such as `__file__`, still mean the live folder."""

from __future__ import annotations

import builtins
import contextlib
import io
import os
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from typing import Any

# Each live folder, with its copy.
copies: dict[str, str] = {}


def moved(path: str, source: str, target: str) -> str | None:
    return target + path[len(source) :] if f"{path}{os.sep}".startswith(source + os.sep) else None


def in_copy(path: Any) -> Any:
    """The version's own file for a live path, if it has one."""
    if isinstance(path, (str, os.PathLike)):
        for live, copy in copies.items():
            if (found := moved(os.path.abspath(path), live, copy)) and os.path.exists(found):
                return found
    return path


def use_copies(folders: dict[str, str]) -> None:
    copies.update({live: copy for live, copy in folders.items() if live != copy})
    execute = SourceFileLoader.exec_module

    def execute_copy(loader: Any, module: Any) -> None:
        loader.path = in_copy(loader.path)
        for live, copy in copies.items():
            if path := moved(loader.path, copy, live):
                module.__file__ = path
                # A module that is imported by a computed name is not part of the version.
                getattr(module, "__path__", []).append(os.path.dirname(path))
                break
        execute(loader, module)

    if copies:
        SourceFileLoader.exec_module = execute_copy  # type: ignore[method-assign, assignment]


@contextlib.contextmanager
def reading_copies() -> Iterator[None]:
    """What a DAG file reads while it loads belongs to its version. What a task reads is data."""
    real, on = io.open, True

    def open_copy(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        return real(in_copy(file) if on and set(mode) <= set("rbt") else file, mode, *args, **options)

    builtins.open = io.open = open_copy
    try:
        yield
    finally:
        builtins.open = io.open = real
        on = False

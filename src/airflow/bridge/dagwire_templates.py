"""Makes a DAG's template files part of its version."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import jinja2
import jinja2.meta

from dagwire_version import in_copy


def search_copies_first() -> None:
    build = jinja2.FileSystemLoader.__init__

    def build_loader(loader: Any, *args: Any, **options: Any) -> None:
        build(loader, *args, **options)
        loader.searchpath = list(dict.fromkeys([*map(in_copy, loader.searchpath), *loader.searchpath]))

    jinja2.FileSystemLoader.__init__ = build_loader


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list, tuple)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def fields_of(task: Any) -> list[Any]:
    if task.is_mapped:
        return [task.partial_kwargs, task._get_specified_expand_input().value]
    return [getattr(task, name, None) for name in task.template_fields]


def read_all(dag: Any) -> None:
    """While it loads, Airflow reads only the files that a field names directly, and none that those include."""
    environment, seen = dag.get_template_env(), set[str]()

    def read(name: str | None) -> None:
        if name and name not in seen:
            seen.add(name)
            follow(environment.loader.get_source(environment, name)[0])

    def follow(text: str) -> None:
        if "{%" in text:
            for name in jinja2.meta.find_referenced_templates(environment.parse(text)):
                with suppress(jinja2.TemplateNotFound):
                    read(name)

    for task in dag.tasks:
        for text in texts_in(fields_of(task)):
            # What is wrong with a template is its task's to report.
            with suppress(Exception):
                (read if text.endswith(tuple(task.template_ext or ())) else follow)(text)

"""Loads a DAG file with Airflow's DagBag, and notes what it depended on."""

from __future__ import annotations

import importlib
import json
import os
import random
import site
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import pendulum
from airflow import plugins_manager, settings
from airflow.configuration import conf
from airflow.listeners.listener import get_listener_manager
from airflow.models.dagbag import DagBag
from airflow.timetables.base import DataInterval, TimeRestriction
from airflow.utils.file import find_path_from_directory

import dagwire_templates
from dagwire_describe import describe_dag, plain
from dagwire_observer import Observer
from dagwire_version import in_copy, reading_copies, use_copies

dags: dict[str, Any] = {}
INSTALLED = (
    sys.prefix,
    sys.base_prefix,
    os.path.dirname(__file__),
    site.getusersitepackages(),
    *site.getsitepackages(),
)
SYSTEM = tuple(os.path.join(folder, "") for folder in (*INSTALLED, "/proc", "/sys", "/dev", "/etc", "/usr/share"))


def surroundings() -> dict[str, Any]:
    return {
        "plugins": settings.PLUGINS_FOLDER,
        "pausedAtFirst": conf.getboolean("core", "dags_are_paused_at_creation"),
        "mutatesInstances": not settings.task_instance_mutation_hook.is_noop,
    }


def list_files(folder: str) -> list[str]:
    """Those that no .airflowignore excludes."""
    return [path for path in find_path_from_directory(folder, ".airflowignore") if path.endswith(".py")]


def import_ahead(modules: list[str]) -> None:
    for name in modules:
        with suppress(Exception):
            importlib.import_module(name)


def load(file: str, folder: str, copies: dict[str, str], around: dict[str, str], to_run: bool) -> str:
    """`copies` gives the version's copy of the plugins folder and of the dags folder, `around` of what holds them."""
    roots = (*copies, *copies.values())

    def is_local(path: str) -> bool:
        return path.startswith(roots) or not f"{path}/".startswith(SYSTEM)

    others = [path for path in sys.path if path != settings.PLUGINS_FOLDER]
    sys.path[:] = dict.fromkeys([*others, *copies.values(), *copies])
    importlib.invalidate_caches()
    use_copies({**copies, **around})
    dagwire_templates.search_copies_first()
    settings.DAGS_FOLDER, settings.PLUGINS_FOLDER = folder, in_copy(settings.PLUGINS_FOLDER)
    known, chance, descriptors = set(sys.modules), random.getstate(), len(os.listdir("/dev/fd"))
    if to_run:
        plugins_manager.integrate_macros_plugins()
        get_listener_manager()
    observer = Observer(is_local)
    with observer.watching():
        with reading_copies():
            bag = DagBag(file, include_examples=False, load_op_links=False, collect_dags=False)
            bag.process_file(file, safe_mode=conf.getboolean("core", "dag_discovery_safe_mode"))
        dags.update(bag.dags)
        described = [describe_dag(dag) for _, dag in sorted(dags.items())]
        if not to_run:
            for dag in dags.values():
                # A template that is missed here is read from the live folder.
                with suppress(Exception):
                    dagwire_templates.read_all(dag)

    modules = [name for name, module in sys.modules.items() if name not in known and isinstance(module, ModuleType)]
    read = observer.files | {vars(sys.modules[name]).get("__file__") or file for name in modules}
    if os.path.isdir(plugins := settings.PLUGINS_FOLDER):
        # Their macros and listeners serve every task. The folder's other modules count only if they are imported.
        read |= {plugins, *(path for path in list_files(plugins) if b"Plugin" in Path(path).read_bytes())}
    # What forks must not share: threads, open connections, or a place in a sequence of random numbers.
    keeps_state = threading.active_count() > 1 or random.getstate() != chance
    found = {
        "dags": described,
        "errors": list(bag.import_errors.values()),
        "files": [path for path in read if is_local(path) and "__pycache__" not in path],
        "providerModules": [name for name in modules if name.startswith("airflow.")],
        "calls": sorted(observer.calls),
        "looksOutside": observer.connected,
        "keepsState": keeps_state or len(os.listdir("/dev/fd")) > descriptors,
    }
    os.register_at_fork(after_in_child=reseed)
    return json.dumps(found, default=plain)


def reseed() -> None:
    """Python reseeds its own generator in a fork, but NumPy does not. One that the file has seeded is left alone."""
    if (numpy := sys.modules.get("numpy.random")) and numpy.mtrand._rand._bit_generator._seed_seq is not None:
        numpy.mtrand._rand._bit_generator.state = numpy.MT19937().state


def list_intervals(dag_id: str, earliest: int | None, latest: int | None, last: Any, count: int) -> list[list[int]]:
    """The intervals that follow `last`, each as its start, its end and the time when it falls due."""

    def moment(at: int | None) -> Any:
        return None if at is None else pendulum.from_timestamp(at / 1000)

    found: list[list[int]] = []
    restriction = TimeRestriction(moment(earliest), moment(latest), catchup=True)
    interval = last and DataInterval(moment(last[0]), moment(last[1]))
    following = dags[dag_id].timetable.next_dagrun_info
    while len(found) < count and (info := following(last_automated_data_interval=interval, restriction=restriction)):
        interval = info.data_interval
        found.append([plain(at) for at in (*interval, info.run_after)])
    return found

"""Lets files that use Airflow 2's spellings load. The worker holds the table of renames."""

from __future__ import annotations

import functools
import importlib
import importlib.abc
import importlib.util
import inspect
import sys
from datetime import timedelta
from importlib.machinery import ModuleSpec
from types import MethodType, ModuleType
from typing import Any

from airflow.sdk import DAG, timezone
from airflow.sdk.bases.operator import BaseOperatorMeta
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable, DeltaTriggerTimetable
from airflow.utils import dates


def days_ago(n: int, hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) -> Any:
    today = timezone.utcnow().replace(hour=hour, minute=minute, second=second, microsecond=microsecond)
    return today - timedelta(days=n)


class OldModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """An old module has the members of the new one, and the names that were renamed since."""

    def __init__(self, modules: dict[str, str], names: dict[str, str]) -> None:
        self.modules, self.names = modules, names

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.modules else None

    def exec_module(self, module: ModuleType) -> None:
        new = importlib.import_module(self.modules[module.__name__])
        vars(module)["__getattr__"] = lambda name: getattr(new, self.names.get(name) or name)


def accept_schedule_interval() -> None:
    build = DAG.__init__

    @functools.wraps(build)
    def build_dag(dag: Any, *args: Any, **options: Any) -> None:
        if "schedule_interval" not in options:
            return build(dag, *args, **options)  # type: ignore[no-any-return]
        schedule = options.pop("schedule_interval")
        build(dag, *args, schedule=schedule, **options)
        # Airflow 2 ran at the end of each interval, and `ds` named its start.
        if isinstance(dag.timetable, CronTriggerTimetable) and dag.timetable is not schedule:
            dag.timetable = CronDataIntervalTimetable(schedule, dag.timezone)
        elif isinstance(dag.timetable, DeltaTriggerTimetable) and dag.timetable is not schedule:
            dag.timetable = DeltaDataIntervalTimetable(schedule)

    DAG.__init__ = build_dag


def ignore_arguments(names: list[str]) -> None:
    def build_operator(cls: Any, *args: Any, **options: Any) -> Any:
        own = getattr(cls.__init__, "_BaseOperatorMeta__param_names", ())
        return type.__call__(cls, *args, **{k: v for k, v in options.items() if k not in names or k in own})

    BaseOperatorMeta.__call__ = build_operator
    # Airflow reads a class's signature to choose a mapped task's default_args, and would find that of build_operator.
    BaseOperatorMeta.__signature__ = property(lambda cls: inspect.signature(MethodType(cls.__init__, cls)))


def install(modules: dict[str, str], names: dict[str, str], ignored: list[str]) -> None:
    sys.meta_path.insert(0, OldModules(modules, names))
    dates.days_ago = days_ago
    accept_schedule_interval()
    ignore_arguments(ignored)

"""Runs tasks on Airflow's task runner. The worker answers in the place of Airflow's supervisor."""

from __future__ import annotations

import asyncio
import atexit
import functools
import importlib
import io
import json
import logging
import os
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import structlog
from airflow import plugins_manager, settings
from airflow.listeners import listener
from airflow.sdk import DAG, task
from airflow.sdk._shared.logging import configure_logging
from airflow.sdk.api.datamodels._generated import TaskInstance, TaskInstanceState, TIRunContext
from airflow.sdk.definitions.xcom_arg import PlainXComArg
from airflow.sdk.execution_time import task_runner
from airflow.sdk.execution_time.lazy_sequence import LazyXComSequence
from airflow.sdk.execution_time.supervisor import block_orm_access
from airflow.sdk.timezone import coerce_datetime, utc

import dagwire_loading
import dagwire_renames
import dagwire_triggers
import dagwire_virtualenv
from dagwire_channel import ask, task_token
from dagwire_supervisor import Supervisor

log = structlog.get_logger(logger_name="task")


class Output(io.TextIOWrapper):
    """Where one process works for many tasks, each one's lines go to its own log."""

    muted = False

    def write(self, text: str) -> int:
        if task_token.get():
            with suppress(RuntimeError):
                ask("log", text=text)
        elif not self.muted:
            super().write(text)
        return len(text)


def keep_children_in_session() -> None:
    """Operators start commands in new sessions, out of the worker's reach. A new process group serves them as well."""
    start: Any = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_in_group(*args: Any, start_new_session: bool = False, **options: Any) -> None:
        group = {"process_group": 0} if sys.version_info >= (3, 11) else {"preexec_fn": os.setpgrp}
        start(*args, **{**options, **group} if start_new_session else options)

    subprocess.Popen.__init__ = start_in_group  # type: ignore[method-assign]
    os.setsid = os.setpgrp


def gather_group_values() -> None:
    """From outside a mapped group, a task's values are those that exist. Airflow puts NOTSET for the others."""
    resolve = PlainXComArg.resolve

    def resolve_all(arg: Any, context: Any) -> Any:
        theirs, ours = (it.get_closest_mapped_task_group() for it in (arg.operator, context["ti"].task))
        if theirs is None or (ours is not None and ours.group_id == theirs.group_id):
            return resolve(arg, context)
        return LazyXComSequence(xcom_arg=arg, ti=context["ti"])[:]

    PlainXComArg.resolve = resolve_all


def prepare(renames: dict[str, Any], sample: dict[str, Any]) -> dict[str, Any]:
    """Readies the process that all others are forked from. A task of our own fills Airflow's caches."""
    environment = dict(os.environ)
    # With this variable, Airflow's tracebacks would print every local.
    os.environ.pop("DEV", None)
    output = sys.stdout = Output(io.FileIO(1, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)
    configure_logging(
        log_level=settings.conf.get("logging", "logging_level"),
        log_format="%(levelname)s %(message)s",
        # The task runner logs the whole task instance, which the log's reader knows already.
        extra_processors=[lambda _logger, _level, event: {key: it for key, it in event.items() if key != "ti"}],
        colors=False,
        output=output,
    )
    # It would remark on every fork.
    logging.getLogger("airflow.stats").setLevel(logging.WARNING)
    block_orm_access()
    dagwire_renames.install(**renames)
    dagwire_triggers.install()
    gather_group_values()

    @task
    def sample_task(text: str) -> str:
        return text

    with DAG(sample["ti"]["dag_id"]) as dag:
        sample_task.override(task_id=sample["ti"]["task_id"])("{{ ds }}")
    # Plugins are the user's code, so they are loaded later, with each DAG file.
    output.muted, plugins_manager.plugins = True, []
    task_runner.SUPERVISOR_COMMS = Supervisor()
    execute(instance(dag, **sample))
    output.muted, plugins_manager.plugins = False, None
    plugins_manager.macros_modules = listener._listener_manager = None
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.clear()
    os.environ.update(environment)
    atexit._clear()
    return dagwire_loading.surroundings()


def instance(dag: Any, ti: Any, context: Any, log_url: str, folder: str, infer_interval: bool = False) -> Any:
    details = TIRunContext.model_validate(context)
    run = details.dag_run
    if infer_interval:
        interval = dag.timetable.infer_manual_data_interval(run_after=coerce_datetime(run.logical_date))
        run.data_interval_start, run.data_interval_end = interval
    task_runner.RuntimeTaskInstance.log_url = log_url
    dates = {name: ti[name] and datetime.fromtimestamp(ti[name] / 1000, utc) for name in ("start_date", "end_date")}
    return task_runner.RuntimeTaskInstance.model_construct(
        **TaskInstance.model_validate(ti).model_dump(),
        **dates,
        task=dag.task_dict[ti["task_id"]],
        bundle_instance=SimpleNamespace(name="dags-folder", version=None, path=Path(folder)),
        _ti_context_from_server=details,
        max_tries=details.max_tries,
        state=TaskInstanceState(ti["state"]),
    )


class Stopped(BaseException):
    """The worker has stopped the task."""


def stop(number: int, frame: Any) -> None:
    """Airflow's handler calls the operator's `on_kill`, and then lets the task go on."""
    signal.signal(number, signal.SIG_IGN)
    if callable(on_term := signal.getsignal(signal.SIGTERM)):
        on_term(signal.SIGTERM, frame)
    raise Stopped("The task was stopped.")


def execute(ti: Any) -> dict[str, Any]:
    context = ti.get_template_context()
    try:
        state, _, error = task_runner.run(ti, context, log)
    except UnboundLocalError as stumble:
        # The task runner trips over an error that comes while it triggers a DAG or defers.
        raise stumble.__context__ or stumble from None
    context["exception"] = error
    if not isinstance(error, Stopped):
        task_runner.finalize(ti, state, context, log, error)
    failure = error and {"name": type(error).__name__, "message": str(error)}
    return {"error": failure, "label": ti.rendered_map_index}


def dag_of(dag_id: str, task_id: str, operator: Any) -> Any:
    """A loaded DAG or, for a task of a TypeScript DAG, one that is built around its operator."""
    if not operator:
        return dagwire_loading.dags[dag_id]
    module, _, name = operator["path"].rpartition(".")
    with DAG(dag_id, user_defined_macros=operator["macros"], template_searchpath=operator["searchPath"]) as dag:
        getattr(importlib.import_module(module), name)(task_id=task_id, **operator["args"])
    dag.resolve_template_files()
    return dag


def run_task(details: dict[str, Any], resume: Any = None, answered: Any = None, operator: Any = None) -> Any:
    """`resume` is how a deferred task goes on. `answered` is a deferral whose trigger has only to read its answer."""
    signal.signal(signal.SIGUSR2, stop)
    keep_children_in_session()
    if answered:
        resume = asyncio.run(dagwire_triggers.fire(answered, details["ti"]))
    if resume:
        details["context"].update(next_method=resume["method"], next_kwargs=json.loads(resume["kwargs"]))
    ti = instance(dag_of(details["ti"]["dag_id"], details["ti"]["task_id"], operator), **details)
    if hasattr(getattr(ti.task, "operator_class", type(ti.task)), "_execute_python_callable_in_subprocess"):
        dagwire_virtualenv.relay(Supervisor())
    listener.get_listener_manager().hook.on_starting(component=task_runner.TaskRunnerMarker())
    try:
        return execute(ti)
    finally:
        atexit._run_exitfuncs()


def run_task_callbacks(details: dict[str, Any], reason: str) -> None:
    """For an attempt that died before it could call them itself."""
    ti = instance(dagwire_loading.dags[details["ti"]["dag_id"]], **details)
    context, error = ti.get_template_context(), RuntimeError(reason)
    context["exception"] = error
    # They would be stored as XComs, which an attempt that has ended cannot have.
    ti.task.operator_extra_links = ()
    task_runner.finalize(ti, ti.state, context, log, error)


def run_dag_callbacks(details: dict[str, Any], kind: str, reason: str) -> None:
    dag = dagwire_loading.dags[details["ti"]["dag_id"]]
    context = {**instance(dag, **details).get_template_context(), "reason": reason}
    callbacks = getattr(dag, kind)
    for callback in callbacks if isinstance(callbacks, list) else [callbacks]:
        try:
            callback(context)
        except Exception:
            traceback.print_exc()

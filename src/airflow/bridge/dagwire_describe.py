"""Tells the worker how a DAG is built and scheduled. An operator's own arguments may hold secrets, and are left out."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

from airflow.sdk import TaskGroup
from airflow.sdk.definitions._internal.types import ArgNotSet
from airflow.sdk.definitions.asset import BaseAsset
from airflow.sdk.definitions.xcom_arg import ConcatXComArg, MapXComArg, PlainXComArg, ZipXComArg
from airflow.serialization.serialized_objects import encode_asset_condition, encode_timezone
from airflow.utils.module_loading import qualname

DAG_FIELDS = """dag_id description doc_md tags catchup start_date end_date is_paused_upon_creation max_active_runs
    max_active_tasks max_consecutive_failed_dag_runs dagrun_timeout fail_fast has_on_success_callback
    has_on_failure_callback""".split()
TASK_FIELDS = """task_id upstream_task_ids owner doc_md trigger_rule is_setup is_teardown on_failure_fail_dagrun
    retries retry_delay retry_exponential_backoff max_retry_delay execution_timeout depends_on_past wait_for_downstream
    wait_for_past_depends_before_skipping start_date end_date pool pool_slots queue priority_weight run_as_user
    max_active_tis_per_dag max_active_tis_per_dagrun inherits_from_empty_operator""".split()
# Only whether these are set.
TASK_FLAGS = (
    "on_execute_callback on_success_callback on_failure_callback on_retry_callback email assigned_users".split()
)


def plain(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds() * 1000
    if isinstance(value, datetime):
        return round(value.timestamp() * 1000)
    if isinstance(value, BaseAsset):
        return encode_asset_condition(value)
    return sorted(value) if isinstance(value, (set, frozenset)) else str(value)


def length(source: Any) -> Any:
    """How many items something that is mapped over will have, as the manifest counts them."""
    if isinstance(source, PlainXComArg):
        return {"task": source.operator.task_id}
    if isinstance(source, MapXComArg):
        return length(source.arg)
    if isinstance(source, ZipXComArg):
        return {"min" if isinstance(source.fillvalue, ArgNotSet) else "max": [length(arg) for arg in source.args]}
    if isinstance(source, ConcatXComArg):
        return {"sum": [length(arg) for arg in source.args]}
    return len(source)


def axes(expand_input: Any) -> list[Any] | None:
    if expand_input is None:
        return None
    named = expand_input.value if expand_input.EXPAND_INPUT_TYPE == "dict-of-lists" else {"kwargs": expand_input.value}
    return [{"name": name, "count": length(source)} for name, source in named.items()]


def describe_task(task: Any) -> dict[str, Any]:
    given = task.partial_kwargs if task.is_mapped else {}
    kind = task.operator_class if task.is_mapped else type(task)
    return {
        **{name: getattr(task, name, None) for name in TASK_FIELDS},
        **{name: [it for it in getattr(task, name) if isinstance(it, BaseAsset)] for name in ("inlets", "outlets")},
        "flags": [name for name in TASK_FLAGS if getattr(task, name, given.get(name))],
        "classes": [base.__name__ for base in getattr(kind, "__mro__", ())],
        "weight_rule": qualname(task.weight_rule),
        "group": task.task_group.group_id,
        "expand": axes(task._get_specified_expand_input()) if task.is_mapped else None,
    }


def describe_group(group: Any) -> dict[str, Any]:
    expand = axes(getattr(group, "_expand_input", None))
    inner = [describe_group(child) for child in group.children.values() if isinstance(child, TaskGroup)]
    return {"id": group.group_id, "tooltip": group.tooltip, "expand": expand, "groups": inner}


def describe_param(param: Any) -> dict[str, Any]:
    default = {} if isinstance(param.value, ArgNotSet) else {"default": param.value}
    return {"schema": param.schema, "description": param.description, **default}


def describe_timetable(timetable: Any) -> dict[str, Any]:
    own = type(timetable).__module__.startswith("airflow.timetables.")
    inner = getattr(timetable, "timetable", None)
    return {
        "kind": type(timetable).__name__ if own else "custom",
        "summary": timetable.summary,
        "options": timetable.serialize() if own and inner is None else {},
        "assets": timetable.asset_condition or None,
        "inner": describe_timetable(inner) if own and inner is not None else None,
    }


def describe_dag(dag: Any) -> dict[str, Any]:
    return {
        **{name: getattr(dag, name) for name in DAG_FIELDS},
        "timezone": encode_timezone(dag.timezone),
        "timetable": describe_timetable(dag.timetable),
        "has_deadline": bool(dag.deadline),
        "params": {name: describe_param(dag.params.get_param(name)) for name in dag.params},
        "groups": describe_group(dag.task_group)["groups"],
        "tasks": [describe_task(task) for task in dag.tasks],
    }

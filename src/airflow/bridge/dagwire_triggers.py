"""Runs the triggers of deferred tasks, many to a process."""

from __future__ import annotations

import asyncio
import functools
import json
import threading
import time
import traceback
from concurrent.futures import Future
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import greenback
from airflow.exceptions import AirflowFailException, AirflowSkipException
from airflow.sdk import BaseOperator
from airflow.sdk.bases.operator import TRIGGER_FAIL_REPR, TriggerFailureReason
from airflow.serialization.serialized_objects import BaseSerialization
from airflow.triggers.base import BaseTaskEndEvent
from airflow.utils.module_loading import import_string

from dagwire_channel import ask, task_token
from dagwire_supervisor import LookUpFailed

watches: dict[str, Future[None]] = {}


def end_from_trigger(_: Any, context: Any, state: str, xcoms: dict[str, Any]) -> None:
    for key, value in xcoms.items():
        context["ti"].xcom_push(key, value)
    if state != "success":
        raise (AirflowSkipException if state == "skipped" else AirflowFailException)(f"The trigger ended as {state}.")


def install() -> None:
    BaseOperator._dagwire_end = end_from_trigger


def decode(text: str) -> Any:
    return BaseSerialization.deserialize(json.loads(text)) or {}


async def first_event(deferral: dict[str, Any], ti: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    await greenback.ensure_portal()
    trigger = import_string(deferral["classpath"])(**decode(deferral["triggerKwargs"]))
    trigger.task_instance = SimpleNamespace(**ti)
    try:
        async for event in trigger.run():
            if isinstance(event, BaseTaskEndEvent):
                return "_dagwire_end", {"state": event.task_instance_state.value, "xcoms": event.xcoms or {}}
            return deferral["method"], {**decode(deferral["kwargs"]), "event": event.payload}
        raise RuntimeError("The trigger ended without an event.")
    finally:
        with suppress(Exception):
            await trigger.cleanup()


async def fire(deferral: dict[str, Any], ti: dict[str, Any]) -> dict[str, str]:
    """Gives the method with which the task goes on, and its arguments."""
    until = deferral.get("timeoutAt")
    try:
        method, kwargs = await asyncio.wait_for(first_event(deferral, ti), until and until / 1000 - time.time())
        encoded = BaseSerialization.serialize(kwargs)
    except (Exception, LookUpFailed):
        late = until and time.time() >= until / 1000
        reason = TriggerFailureReason.TRIGGER_TIMEOUT if late else TriggerFailureReason.TRIGGER_FAILURE
        failure = {"error": reason.value, "traceback": None if late else [traceback.format_exc()]}
        method, encoded = TRIGGER_FAIL_REPR, BaseSerialization.serialize(failure)
    return {"method": method, "kwargs": json.dumps(encoded)}


@functools.cache
def event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def watch(token: str, deferral: dict[str, Any], ti: dict[str, Any]) -> None:
    async def report() -> None:
        task_token.set(token)
        ask("fired", resume=await fire(deferral, ti))

    watches[token] = asyncio.run_coroutine_threadsafe(report(), event_loop())
    watches[token].add_done_callback(lambda _: watches.pop(token))


def cancel(token: str) -> None:
    if future := watches.get(token):
        future.cancel()

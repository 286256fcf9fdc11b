"""Passes what Airflow would ask of its supervisor on to the worker."""

from __future__ import annotations

import asyncio
import json
from typing import Any

from airflow.sdk.api.datamodels._generated import HITLDetailResponse
from airflow.sdk.execution_time import comms
from pydantic import TypeAdapter

from dagwire_channel import ask, plain

# Users' values travel as JSON text, so that 1.0 and 2**64 come back as they went.
VALUE_FIELDS = ("value", "conf", "trigger_kwargs", "next_kwargs")


class LookUpFailed(BaseException):
    """Airflow would take any ordinary exception for a missing variable or connection, and go on with a default."""


class Supervisor:
    requests: TypeAdapter[Any] = TypeAdapter(comms.ToSupervisor)
    replies: TypeAdapter[Any] = TypeAdapter(comms.ToTask | HITLDetailResponse)

    def send(self, msg: Any) -> Any:
        fields = msg.model_dump()
        fields.update({name: json.dumps(fields[name], allow_nan=False) for name in VALUE_FIELDS if name in fields})
        for event in fields.get("outlet_events") or ():
            event["extra"] = json.dumps(event.get("extra") or {}, default=plain, allow_nan=False)
        if fields.get("trigger_timeout") is not None:
            fields["trigger_timeout"] = fields["trigger_timeout"].total_seconds() * 1000
        if "rendered_fields" in fields:
            fields["rendered_fields"] = json.loads(json.dumps(fields["rendered_fields"]), parse_constant=str)
        try:
            reply = ask("airflow", message=fields).get("value")
        except RuntimeError as error:
            if isinstance(msg, (comms.GetVariable, comms.GetConnection)):
                raise LookUpFailed(str(error)) from None
            raise
        return reply and self.replies.validate_python(json.loads(reply))

    async def asend(self, msg: Any) -> Any:
        return await asyncio.to_thread(self.send, msg)

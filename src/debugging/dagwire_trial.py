"""Keeps Airflow's task runner to what `dagwire tasks test` and `tasks render` promise."""

from typing import Any
from unittest.mock import patch

from airflow.exceptions import AirflowSkipException
from airflow.sdk.execution_time import task_runner


def do_nothing(*args: Any, **options: Any) -> None:
    pass


def skip(*args: Any, **options: Any) -> None:
    raise AirflowSkipException


def restrain(render_only: bool) -> None:
    """`patch` refuses a name that Airflow no longer has, so a task never runs by mistake."""
    # This calls the callbacks and sends the mail.
    patch.object(task_runner, "finalize", do_nothing).start()
    if render_only:
        patch.object(task_runner, "_execute_task", skip).start()

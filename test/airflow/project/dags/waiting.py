"""The waits are long, since Airflow may fail a task that goes on before its executor has reported the pause."""

import time
from datetime import timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.hitl import (
    ApprovalOperator,
    HITLBranchOperator,
    HITLEntryOperator,
    HITLOperator,
)
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import DAG, BaseOperator, Param, PokeReturnValue, TaskGroup, task
from shop_triggers import Echo


class Waits(BaseOperator):
    def __init__(self, trigger, timeout=None, times=1, **options):
        super().__init__(**options)
        self.trigger, self.limit, self.times = trigger, timeout, times

    def execute(self, context, event=None, heard=()):
        heard = [*heard, repr(event)] if event else []
        if len(heard) < self.times:
            self.defer(trigger=self.trigger(), method_name="execute", kwargs={"heard": heard}, timeout=self.limit)
        return [heard, context["ti"].try_number]


with DAG("sensors"):

    @task.sensor(poke_interval=15, mode="reschedule")
    def second_look(ti, task_reschedule_count):
        return PokeReturnValue(task_reschedule_count == 1, [task_reschedule_count, ti.try_number])

    second_look()
    for mode, interval in [("poke", 0.2), ("reschedule", 15)]:
        never = {"python_callable": lambda: False, "mode": mode, "poke_interval": interval, "timeout": 1}
        PythonSensor(task_id=f"{mode}_times_out", retries=2, retry_delay=timedelta(0), **never)
        PythonSensor(task_id=f"{mode}_gives_up", soft_fail=True, **never)

with DAG("deferrals"):
    Waits(task_id="twice", trigger=lambda: Echo({"rows": [1, 2.0]}), times=2)
    Waits(task_id="trigger_fails", trigger=lambda: Echo(None))
    Waits(task_id="times_out", trigger=lambda: TimeDeltaTrigger(timedelta(hours=1)), timeout=timedelta(seconds=7))
    Waits(task_id="ended_by_trigger", trigger=lambda: TimeDeltaTrigger(timedelta(seconds=10), end_from_trigger=True))

with DAG("approvals", default_args={"execution_timeout": timedelta(seconds=15)}):
    HITLEntryOperator(task_id="entry", subject="Any notes?", params={"notes": Param("none", type="string")})
    HITLOperator(task_id="unanswered", subject="Which?", options=["a", "b"])
    ApprovalOperator(task_id="approve", subject="Ship?", defaults="Approve") >> EmptyOperator(task_id="shipped")
    ApprovalOperator(task_id="reject", subject="Ship?", defaults="Reject") >> EmptyOperator(task_id="kept")
    choice = HITLBranchOperator(task_id="choose", subject="Where?", options=["left", "right"], defaults="right")
    choice >> [EmptyOperator(task_id="left"), EmptyOperator(task_id="right")]

with DAG("child"), TaskGroup("steps"):
    task(task_id="read")(lambda dag_run, run_id: time.sleep(12) or [dag_run.conf, run_id])()

with DAG("failing_child"):
    task(task_id="breaks")(lambda: 1 / 0)()

with DAG("parent"):

    def trigger(name, dag_id="child", run_id=None, **options):
        return TriggerDagRunOperator(
            task_id=name, trigger_dag_id=dag_id, trigger_run_id=run_id or name, poke_interval=1, **options
        )

    def sensor(name, dag_id="child", **options):
        return ExternalTaskSensor(task_id=name, external_dag_id=dag_id, poll_interval=1, poke_interval=1, **options)

    @task
    def read_child(ti):
        return ti.xcom_pull("steps.read", dag_id="child", run_id="waits")

    waits = trigger("waits", conf={"day": "{{ ds }}"}, logical_date="{{ logical_date }}", wait_for_completion=True)
    waits >> [
        read_child(),
        trigger("again", run_id="waits"),
        trigger("skips", run_id="waits", skip_when_already_exists=True),
    ]
    trigger("defers", wait_for_completion=True, deferrable=True)
    trigger("of_failure", "failing_child", logical_date="{{ logical_date }}", wait_for_completion=True)
    trigger("of_nothing", "no_such_dag")
    sensor("senses_run")
    sensor("senses_task", external_task_id="steps.read", deferrable=True)
    waits >> sensor("senses_group", external_task_group_id="steps")
    sensor("senses_failure", "failing_child", external_task_id="breaks", failed_states=["failed"])

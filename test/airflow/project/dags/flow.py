import os
import time
from datetime import timedelta

from airflow.exceptions import AirflowFailException, AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.sdk import DAG, TaskGroup, setup, task, teardown


def step(name, **options):
    return task(task_id=name, **options)(lambda: name)()


def note(key):
    return lambda context: context["ti"].xcom_push(key, type(context.get("exception")).__name__)


with DAG("branches"):
    with TaskGroup("chosen") as chosen:
        step("first") >> step("second")
    other, join = step("other"), step("join", trigger_rule="none_failed_min_one_success")
    task.branch(task_id="pick")(lambda: "chosen")() >> [chosen, other] >> join
    task.branch(task_id="nothing")(lambda: None)() >> step("never")
    task.branch(task_id="unknown")(lambda: "nobody")() >> step("doomed")
    task.short_circuit(task_id="stop")(lambda: False)() >> step("near") >> step("far", trigger_rule="all_done")
    gentle = task.short_circuit(task_id="gentle", ignore_downstream_trigger_rules=False)(lambda: 0)()
    gentle >> step("close") >> step("distant", trigger_rule="all_done")
    task.short_circuit(task_id="go")(lambda: [1])() >> step("onward")
    LatestOnlyOperator(task_id="latest") >> EmptyOperator(task_id="manual_runs_pass")

CALLBACKS = {f"on_{event}_callback": note(event) for event in ("execute", "success", "failure", "retry", "skipped")}

with DAG("endings", default_args={"retries": 1, "retry_delay": timedelta(0), **CALLBACKS}):

    @task
    def second_time(ti):
        ti.xcom_push(f"try_{ti.try_number}", ti.max_tries)
        if ti.try_number == 1:
            raise ValueError("Not yet")
        return ti.try_number

    @task
    def no_retry(ti):
        ti.xcom_push("tries", ti.try_number)
        raise AirflowFailException("Never")

    @task
    def always_fails(ti):
        ti.xcom_push("tries", ti.try_number)
        raise KeyError("lost")

    @task
    def skips():
        raise AirflowSkipException("Not today")

    @task(execution_timeout=timedelta(seconds=1), retries=0)
    def too_slow():
        time.sleep(60)

    @task(on_failure_callback=None, on_retry_callback=None)
    def dies_once(ti):
        if ti.try_number == 1:
            os._exit(3)
        return "alive"

    @task(on_success_callback=lambda context: 1 / 0)
    def bad_callback():
        return "stands"

    second_time(), no_retry(), always_fails(), skips(), too_slow(), dies_once(), bad_callback()
    EmptyOperator(task_id="empty_with_callbacks")

with DAG("cleans_up"):

    @setup
    def create():
        return "cluster-1"

    @teardown
    def remove(cluster):
        return f"removed {cluster}"

    cluster = create()
    cluster >> task(task_id="work")(lambda: 1 / 0)() >> remove(cluster)

with DAG("fails_fast", fail_fast=True):

    @task
    def breaks(ti):
        while not ti.xcom_pull("slow", key="started"):
            time.sleep(0.5)
        raise ValueError("Broken")

    breaks() >> step("after_failure")
    task(task_id="slow")(lambda ti: ti.xcom_push("started", True) or time.sleep(300))() >> step("after_slow")

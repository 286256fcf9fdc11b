"""billing.ts on Airflow's library, with a task that defers."""

import time
import uuid
from datetime import timedelta

from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import DAG, BaseOperator, task

BEAT_S = 0.05


def work(ti, for_ms):
    """It goes on when it is stopped, so that only a kill can keep it from overlapping its retry."""
    name = f"{ti.log_url.split('/')[-1].split('?')[0]} {ti.task_id} {ti.try_number} {uuid.uuid4().hex[:8]}"

    def record(mark):
        with open("effects", "a") as effects:
            effects.write(f"{name} {mark}\n")

    record("start")
    end = time.monotonic() + for_ms / 1000
    while time.monotonic() < end:
        try:
            time.sleep(BEAT_S)
            record("alive")
        except BaseException:
            pass
    record("end")


class Settle(BaseOperator):
    def execute(self, context):
        self.defer(trigger=TimeDeltaTrigger(timedelta(seconds=1)), method_name="settled")

    def settled(self, context, event):
        work(context["ti"], 0)


RETRIED = {"retries": 5, "retry_delay": timedelta(0)}

with DAG("python_billing", max_active_runs=200, is_paused_upon_creation=False):

    @task(**RETRIED)
    def prepare(ti, params):
        work(ti, params["prepareMs"] if ti.try_number == 1 else 0)
        if params["stumble"] and ti.try_number == 1:
            raise ValueError("The first attempt fails.")

    @task
    def charge(ti, params):
        work(ti, params["chargeMs"])

    prepare() >> charge() >> Settle(task_id="settle", **RETRIED)

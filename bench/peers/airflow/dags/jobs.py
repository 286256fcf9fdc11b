"""The jobs that Airflow and Dagwire both run."""

from airflow.sdk import DAG, chain, task


def step(name):
    return task(lambda: 1, task_id=name)()


with DAG("chain"):
    chain(*(step(f"hop_{index}") for index in range(30)))

with DAG("fan", max_active_tasks=64):
    [step(f"part_{index}") for index in range(200)] >> step("join")

with DAG("many", max_active_runs=64, max_active_tasks=64):
    [step(f"train_{index}") for index in range(3)] >> step("pick") >> step("end")

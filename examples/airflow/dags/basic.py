from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.python_operator import PythonOperator

SCHEDULES = {
    "basic": "*/5 * * * *",
    "basic_every_five_days": timedelta(days=5),
    "basic_once": "@once",
    "basic_manual": None,
}


def report(**context: object) -> None:
    print(f"This run covers {context['data_interval_start']} to {context['data_interval_end']}.")


for dag_id, schedule in SCHEDULES.items():
    with DAG(dag_id, schedule_interval=schedule, start_date=datetime(2022, 1, 1), catchup=False):
        PythonOperator(task_id="report", python_callable=report, provide_context=True)

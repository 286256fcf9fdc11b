from datetime import timedelta
from typing import Any

from airflow import DAG
from airflow.models.baseoperator import chain, cross_downstream
from airflow.operators.bash import BashOperator
from airflow.operators.dummy import DummyOperator
from airflow.operators.python import PythonOperator
from airflow.utils.dates import days_ago


def echo(task_id: str) -> BashOperator:
    return BashOperator(task_id=task_id, bash_command="echo {{ task.task_id }} on {{ ds }}")


def name_table(**context: Any) -> None:
    context["ti"].xcom_push(key="table_name", value="daily_orders")


with DAG("bash_example", schedule_interval="0 0 * * *", start_date=days_ago(2), dagrun_timeout=timedelta(minutes=60)):
    loop = [echo(f"runme_{index}") for index in range(3)]
    extracts = [echo("extract_orders"), echo("extract_users")]
    checks = [echo("check_counts"), echo("check_nulls")]
    foo = PythonOperator(task_id="foo", python_callable=name_table, provide_context=True)
    query = BashOperator(
        task_id="query",
        bash_command="""echo "SELECT * FROM {{ task_instance.xcom_pull(task_ids='foo', key='table_name') }}" """,
    )

    chain(loop, DummyOperator(task_id="run_after_loop"), extracts)
    cross_downstream(extracts, checks)
    chain(checks, foo, query)

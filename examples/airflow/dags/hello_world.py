from datetime import datetime

from airflow import DAG
from airflow.operators.python_operator import PythonOperator


def say_hello() -> str:
    return "Hello, world!"


dag = DAG("hello_world", schedule_interval="@hourly", start_date=datetime(2021, 1, 1), catchup=False)

PythonOperator(task_id="hello", python_callable=say_hello, dag=dag)

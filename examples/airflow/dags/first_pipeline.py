from datetime import timedelta

from airflow import DAG
from airflow.operators.bash_operator import BashOperator
from airflow.operators.dummy_operator import DummyOperator
from airflow.operators.python_operator import PythonOperator
from airflow.utils.dates import days_ago

default_args = {
    "owner": "data-team",
    "start_date": days_ago(1),
    "depends_on_past": True,
    "retries": 5,
    "retry_delay": timedelta(minutes=30),
    "email": ["data-team@example.com"],
    "email_on_failure": True,
    "email_on_retry": False,
}

dag = DAG("first_pipeline", default_args=default_args, schedule_interval=timedelta(days=1))

start = DummyOperator(task_id="start", retries=3, dag=dag)
greet = PythonOperator(task_id="greet", python_callable=lambda: "Hello from the first pipeline", dag=dag)
print_date = BashOperator(task_id="print_date", bash_command="date", dag=dag)

start.set_downstream(print_date)
greet.set_downstream(print_date)

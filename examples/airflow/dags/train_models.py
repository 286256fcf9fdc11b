from datetime import datetime
from random import randint
from typing import Any

from airflow import DAG
from airflow.models.param import Param
from airflow.operators.bash import BashOperator
from airflow.operators.python import BranchPythonOperator, PythonOperator

MODELS = [f"train_{model}" for model in "ABC"]


def choose_best(ti: Any, params: dict[str, int]) -> str:
    return "accurate" if max(ti.xcom_pull(task_ids=MODELS)) > params["threshold"] else "inaccurate"


with DAG(
    "train_models",
    description="Trains three models and reports whether the best is accurate enough.",
    schedule_interval="@daily",
    start_date=datetime(2021, 1, 1),
    catchup=False,
    params={"threshold": Param(8, type="integer", minimum=0, maximum=10)},
):
    training = [PythonOperator(task_id=model, python_callable=lambda: randint(1, 10)) for model in MODELS]
    choose = BranchPythonOperator(task_id="choose_best", python_callable=choose_best)
    accurate = BashOperator(task_id="accurate", bash_command="echo accurate on {{ ds }}")
    inaccurate = BashOperator(task_id="inaccurate", bash_command="echo inaccurate")

    training >> choose >> [accurate, inaccurate]

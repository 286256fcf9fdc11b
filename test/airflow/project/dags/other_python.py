import sys

from airflow.sdk import DAG, task

with DAG("other_python"):

    @task.external_python(python=sys.executable)
    def elsewhere(n):
        from airflow.sdk import Variable

        return [n + 1, Variable.get("absent", "default")]

    elsewhere(1)

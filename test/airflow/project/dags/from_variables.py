from airflow.sdk import DAG, Variable, task

with DAG("from_variables"):
    for region in Variable.get("regions", deserialize_json=True):
        task(task_id=region)(lambda ti: ti.task_id)()

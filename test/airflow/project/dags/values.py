import json
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, BaseHook, BaseOperator, Param, Variable, task
from helpers.rates import RATE


class Query(BaseOperator):
    template_fields = ("sql",)
    template_ext = (".sql",)

    def __init__(self, sql, **options):
        super().__init__(**options)
        self.sql = sql

    def execute(self, context):
        return self.sql


with DAG("xcoms"):

    @task
    def typed():
        when = datetime(2024, 2, 29, 12, tzinfo=timezone.utc)
        return [(1, 2), {3}, Decimal("1.10"), when, date(2024, 1, 1), timedelta(hours=1), 1.0, 'é\n\\"]']

    @task
    def describe(values):
        return [f"{type(value).__name__} {value}" for value in values]

    @task
    def exact(ti):
        ti.xcom_push("keys", {"b": 1, "10": 2})
        return str(2**62 + 1)

    @task(multiple_outputs=True)
    def parts():
        return {"left": 1, "right": None}

    @task
    def join(left, right, ti):
        pulls = [
            ti.xcom_pull("exact", key="keys"),
            ti.xcom_pull(["parts", "nobody"], key="left"),
            ti.xcom_pull("nobody"),
        ]
        return [left * RATE, right, *pulls, ti.xcom_pull("parts", key="absent", default="none", map_indexes=-1)]

    @task(do_xcom_push=False)
    def quiet():
        return "unheard"

    describe(typed())
    both = parts()
    exact() >> join(both["left"], both["right"])
    quiet()

with DAG("templates", params={"limit": 5}, user_defined_filters={"twice": lambda text: text * 2}):
    first = BashOperator(
        task_id="dates", bash_command="echo {{ ds }} {{ macros.ds_add(ds, 2) }} {{ ts_nodash | twice }}"
    )
    first >> BashOperator(task_id="pulled", bash_command="echo {{ ti.xcom_pull('dates')[:4] }} $AIRFLOW_CTX_TASK_ID")
    BashOperator(task_id="plugin_macro", bash_command="echo {{ macros.shop.shout('hi') }}")
    BashOperator(task_id="skips", bash_command="exit 99")
    BashOperator(task_id="fails", bash_command="exit 3")
    BashOperator(task_id="undefined", bash_command="echo {{ nothing.at_all }}")
    Query(task_id="from_file", sql="sql/daily.sql")
    PythonOperator(task_id="run", python_callable=lambda dag_run, run_id: [dag_run.run_type, run_id[:8], dag_run.conf])

with DAG("native", render_template_as_native_obj=True, params={"sizes": [1, 2]}):
    PythonOperator(task_id="sum", python_callable=sum, op_args=["{{ params.sizes }}"])

with DAG(
    "params",
    params={
        "region": Param("eu", enum=["eu", "us"], description="Where to sell"),
        "limit": Param(10, type="integer", minimum=1),
        "at": Param("06:30:00", type="string", format="time"),
    },
):

    @task(params={"limit": 20})
    def read(params, dag_run):
        return [dict(params), dag_run.conf]

    read()

with DAG("configuration"):
    for shop in json.loads((Path(__file__).parent / "shops.json").read_text()):
        BashOperator(task_id=shop, bash_command="echo {{ var.json.regions[0] }} {{ conn.shop.port }}")

    @task
    def variables():
        Variable.set("seen", {"n": 1}, serialize_json=True)
        seen = Variable.get("seen", deserialize_json=True)
        Variable.delete("seen")
        shop = BaseHook.get_connection("shop")
        return [seen, Variable.get("seen", "gone"), shop.conn_type, shop.schema, shop.extra_dejson, len(shop.password)]

    variables()

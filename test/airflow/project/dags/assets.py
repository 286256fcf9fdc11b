from datetime import datetime, timezone

from airflow.sdk import DAG, Asset, AssetAlias, Metadata, task
from airflow.timetables.assets import AssetOrTimeSchedule
from airflow.timetables.trigger import CronTriggerTimetable

orders, stock = Asset("orders", uri="file:///lake/orders", extra={"team": "sales"}), Asset("stock")
exports = AssetAlias("exports")


@task
def causes(triggering_asset_events):
    return sorted(
        [type(key).__name__, key.name, [[event.asset.uri, event.extra, event.source_task_id] for event in events]]
        for key, events in triggering_asset_events.items()
    )


with DAG("producer"):

    @task(outlets=[orders])
    def load():
        yield Metadata(orders, {"rows": 5})

    @task(outlets=[stock, exports])
    def count(outlet_events):
        outlet_events[exports].add(Asset("file:///lake/export.csv"), extra={"bytes": 9})

    @task(inlets=[orders, exports])
    def history(inlet_events):
        return [[event.asset.uri, event.extra] for inlet in (orders, exports) for event in inlet_events[inlet]]

    load() >> count() >> history()

day = datetime(2024, 1, 1, tzinfo=timezone.utc)
for name, schedule in {
    "on_orders": [orders],
    "on_both": orders & stock,
    "on_alias": [exports],
    "on_uri": [Asset.ref(uri="file:///lake/orders")],
}.items():
    with DAG(name, schedule=schedule):
        causes()

either = AssetOrTimeSchedule(timetable=CronTriggerTimetable("@daily", timezone="UTC"), assets=[stock])
with DAG("time_or_asset", schedule=either, start_date=day, end_date=day, catchup=True):
    causes()

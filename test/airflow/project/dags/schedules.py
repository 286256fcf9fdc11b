from datetime import timedelta

import pendulum
from airflow.sdk import DAG, task
from airflow.timetables.events import EventsTimetable
from airflow.timetables.interval import CronDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable, MultipleCronTriggerTimetable
from shop_plugin import OddDays

start = pendulum.datetime(2024, 3, 1, tz="Europe/Paris")
dates = {"start_date": start, "end_date": start.add(days=2), "catchup": True}


@task
def report(ts, run_id, dag_run):
    return [ts, run_id, dag_run.run_after.isoformat()]


for name, schedule in {
    "cron_at_tick": "30 6 * * *",
    "cron_with_lookback": CronTriggerTimetable("0 9 * * *", timezone="Asia/Tokyo", interval=timedelta(minutes=30)),
    "cron_intervals": CronDataIntervalTimetable("0 0 * * *", "Europe/Paris"),
    "delta_at_tick": timedelta(hours=20),
    "several_crons": MultipleCronTriggerTimetable("0 1 * * 5", "0 2 * * 6", timezone="UTC"),
    "events": EventsTimetable([start.add(hours=5), start.add(days=1), start.add(days=9)]),
    "once": "@once",
    "custom_timetable": OddDays(),
}.items():
    with DAG(name, schedule=schedule, **dates):
        report()

with DAG("counts_its_past", schedule="@daily", max_active_runs=1, **dates):

    @task(depends_on_past=True)
    def look_back(ti, prev_data_interval_end_success):
        previous = ti.get_previous_dagrun(state="success")
        return [previous and previous.run_id, str(prev_data_interval_end_success)]

    look_back()

from datetime import timedelta

from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable


def shout(text: str) -> str:
    return text.upper()


class OddDays(Timetable):
    """Covers each odd day of the month, and runs six hours after its end."""

    def infer_manual_data_interval(self, *, run_after):
        return DataInterval(run_after.start_of("day") - timedelta(days=1), run_after.start_of("day"))

    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        start = last_automated_data_interval.end if last_automated_data_interval else restriction.earliest
        while start.day % 2 == 0:
            start += timedelta(days=1)
        if restriction.latest and start > restriction.latest:
            return None
        end = start + timedelta(days=1)
        return DagRunInfo(run_after=end + timedelta(hours=6), data_interval=DataInterval(start, end))


class ShopPlugin(AirflowPlugin):
    name = "shop"
    macros = [shout]
    timetables = [OddDays]

"""Makes the values of a context from what the task sent: dates, and placeholders for what it could not send."""

import datetime, importlib.util, os, types


class Unsupported:
    """Holds the place of a name that has no value here. The whole context can still be logged, but any use fails."""

    def __init__(self, what):
        self._message = "%s is not supported" % what

    def __repr__(self):
        return "<%s>" % self._message

    def _refuse(self, *_):
        raise NotImplementedError(self._message)

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    __str__ = __format__ = __bool__ = __index__ = __float__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __mod__ = _refuse


def to_date(milliseconds):
    if milliseconds is None:
        return None
    return datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc) + datetime.timedelta(milliseconds=milliseconds)


def to_pendulum(milliseconds):
    date = to_date(milliseconds)
    return importlib.import_module("pendulum").instance(date) if date and importlib.util.find_spec("pendulum") else date


class Dag(types.SimpleNamespace):
    def __init__(self, dag_id, timezone, file=None):
        super().__init__(dag_id=dag_id, fileloc=file, folder=file and os.path.dirname(file), _zone=timezone)

    def __reduce__(self):
        return Dag, (self.dag_id, self._zone, self.fileloc)

    @property
    def timezone(self):
        """Made when it is read, since a machine may have no zone files."""
        if importlib.util.find_spec("pendulum"):
            return importlib.import_module("pendulum").timezone(self._zone)
        return datetime.timezone.utc if self._zone == "UTC" else importlib.import_module("zoneinfo").ZoneInfo(self._zone)


def run_times(times):
    return {"run_after": to_date(times["runAfter"]), "start_date": to_date(times["startedAt"]), "end_date": to_date(times["endedAt"])}


def task_times(times):
    if times is None:
        return {name: Unsupported("ti.%s in an alert of the whole DAG" % name) for name in ("start_date", "end_date", "duration")}
    start, end = times["startedAt"], times["endedAt"]
    return {"start_date": to_date(start), "end_date": to_date(end), "duration": None if None in (start, end) else (end - start) / 1000}

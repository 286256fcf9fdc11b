"""Airflow's `triggering_asset_events`, and the `Asset` that picks from it."""

import collections.abc, json, types

from dagwire_values import Unsupported, run_times, to_date

Space = types.SimpleNamespace


class Asset:
    """Dagwire knows an asset by one name, which may be Airflow's name for it or its URI."""

    def __init__(self, name=None, uri=None, *, group="asset", extra=None):
        if not (name or uri):
            raise TypeError("An asset needs a name or a URI")
        self.name, self.uri, self.group, self.extra = name or uri, uri or name, group, extra or {}

    @classmethod
    def ref(cls, *, name=None, uri=None):
        return cls(name, uri)

    def __eq__(self, other):
        return isinstance(other, Asset) and (self.name, self.uri) == (other.name, other.uri)

    def __hash__(self):
        return hash((self.name, self.uri))

    def __repr__(self):
        return "Asset(name=%r, uri=%r)" % (self.name, self.uri)


def source_run(source):
    run = source and source["dagId"] and source["run"]
    if not run:
        return None
    return Space(
        dag_id=source["dagId"], run_id=source["runId"], run_type=run["type"], state=run["state"].lower(),
        logical_date=to_date(run["logicalDate"]), conf=Unsupported("conf of a source run"),
        data_interval_start=to_date(run["intervalStart"]), data_interval_end=to_date(run["intervalEnd"]), **run_times(run),
    )


def to_event(event):
    source, extra = event["source"], json.loads(event["extra"])
    return Space(
        asset=Asset(event["asset"]), extra={} if extra is None else extra, timestamp=to_date(event["at"]),
        source_dag_id=source and (source["dagId"] or Unsupported("source_dag_id of a deleted DAG's event")),
        source_run_id=source and source["runId"], source_task_id=source and source["taskId"],
        source_dag_run=source_run(source), source_aliases=[],
        **{name: Unsupported("%s of an asset event" % name) for name in ("source_map_index", "source_task_instance")},
    )


class TriggeringEvents(collections.abc.Mapping):
    """The events of each asset, oldest first. They are fetched on first use."""

    def __init__(self, fetch):
        self._fetch, self._fetched = fetch, None

    def _by_name(self):
        if self._fetched is None:
            by_name = {}
            for event in self._fetch():
                by_name.setdefault(event["asset"], []).append(to_event(event))
            self._fetched = by_name
        return self._fetched

    def __getitem__(self, asset):
        # Any object with a name or a URI will do, since Airflow's own Asset may be installed.
        names = [asset] if isinstance(asset, str) else [getattr(asset, part, None) for part in ("name", "uri")]
        # As in Airflow, an asset that had no event gives an empty list.
        return next((self._by_name()[name] for name in names if name in self._by_name()), [])

    def __contains__(self, asset):
        return bool(self[asset])

    def __iter__(self):
        return map(Asset, self._by_name())

    def __len__(self):
        return len(self._by_name())

    def __str__(self):
        return str(dict(self))

    def for_asset(self, *, name=None, uri=None):
        return self[Asset(name, uri)]

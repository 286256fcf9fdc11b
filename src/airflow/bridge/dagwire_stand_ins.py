"""What a callable written for Airflow expects: its context, and the few imports that reach variables and connections."""

import datetime, importlib.machinery, importlib.util, json, random, sys, time, types, uuid

from dagwire_assets import Asset, TriggeringEvents
from dagwire_channel import ask, described_call
from dagwire_values import Dag, Unsupported, run_times, task_times, to_pendulum

Space = types.SimpleNamespace
REQUIRED = object()
# Pickle finds a class by its module, when a pool hands an exception back.
HOME = {"__module__": "airflow.exceptions"}
EXCEPTIONS = {"AirflowException": type("AirflowException", (Exception,), HOME)}
for kind in ("Skip", "Fail", "NotFound"):
    EXCEPTIONS["Airflow%sException" % kind] = type("Airflow%sException" % kind, (EXCEPTIONS["AirflowException"],), HOME)


class Registry:
    """`var.value`, `var.json` or `conn`. A name is an attribute, an item or the argument of `get`."""

    def __init__(self, fetch):
        self._fetch = fetch

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return self._fetch(name)

    def __getitem__(self, name):
        return self._fetch(name)

    def get(self, name, default=None):
        return self._fetch(name, default)


class RefuseTheRest:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name.startswith("airflow."):
            advice = "Remove the import: the DAG is defined in TypeScript, and BaseHook.get_connection gives what a client needs"
            raise ImportError("Dagwire has no stand-in for %s. %s" % (name, advice))


class ConnectOnImport:
    """Lets a real Airflow 3 reach the task's variables, connections and context, if the callable imports it."""

    def __init__(self, spec, context):
        self._spec, self._context = spec, context

    def find_spec(self, name, path=None, target=None):
        if name != "airflow":
            return None
        execute = self._spec.loader.exec_module
        self._spec.loader.exec_module = lambda module: (execute(module), self._connect(module))
        return self._spec

    def _connect(self, airflow):
        if airflow.__version__.startswith("3.1."):
            from airflow.sdk.definitions._internal.contextmanager import _CURRENT_CONTEXT
            from airflow.sdk.execution_time import task_runner
            from dagwire_supervisor import Supervisor

            task_runner.SUPERVISOR_COMMS = Supervisor()
            _CURRENT_CONTEXT.append(self._context())


def ds_add(ds, days):
    return (datetime.datetime.strptime(str(ds), "%Y-%m-%d") + datetime.timedelta(days)).strftime("%Y-%m-%d")


def ds_format(ds, input_format, output_format):
    return datetime.datetime.strptime(str(ds), input_format).strftime(output_format)


MACROS = Space(
    ds_add=ds_add, ds_format=ds_format, datetime=datetime.datetime, timedelta=datetime.timedelta,
    random=random.random, json=json, time=time, uuid=uuid,
)
EVENTS = TriggeringEvents(lambda: ask("triggeringEvents")["value"])


class Airflow:
    """Holds no state, so that a pool can pickle its methods, such as `Variable.get`."""

    def variable(self, key, default_var=REQUIRED, deserialize_json=False, *, default=REQUIRED):
        text = ask("findVariable", key=key).get("value")
        if text is not None:
            return json.loads(text) if deserialize_json else text
        if default is REQUIRED and default_var is REQUIRED:
            raise KeyError("There is no variable %s" % key)
        return default_var if default is REQUIRED else default

    def set_variable(self, key, value, description=None, serialize_json=False):
        ask("setVariable", key=key, value=json.dumps(value) if serialize_json else str(value))

    def connection(self, conn_id, default=REQUIRED):
        found = ask("findConnection", key=conn_id).get("value")
        if found:
            return Space(**found["fields"], get_uri=lambda: found["uri"], get_password=lambda: found["fields"]["password"])
        if default is REQUIRED:
            raise EXCEPTIONS["AirflowNotFoundException"]("There is no connection %s" % conn_id)
        return default

    def xcom_push(self, key, value):
        ask("push", key=key, value=value)

    def xcom_pull(self, task_ids=None, dag_id=None, key="return_value", include_prior_dates=False, *, map_indexes=None, default=None):
        ids = described_call()["ids"]
        if dag_id not in (None, ids["dag_id"]) or include_prior_dates:
            raise NotImplementedError("Pulling an XCom from another run is not supported")
        tasks = ids["task_id"] if task_ids is None else task_ids if isinstance(task_ids, str) else list(task_ids)
        indexes = map_indexes if map_indexes is None or isinstance(map_indexes, int) else list(map_indexes)
        pulled = ask("pull", tasks=tasks, key=key, indexes=indexes)["value"]
        values = [default if value is None else value for value in pulled["values"]]
        return values if pulled["many"] else values[0]

    def context(self):
        call = described_call()
        given = call["context"]
        dates = {name: to_pendulum(at) for name, at in call["dates"].items()}
        previous = {name: to_pendulum(at) for name, at in call["previousDates"].items()}
        date = dates["logical_date"]
        day, stamp = date.strftime("%Y%m%d"), date.isoformat()
        times, reschedules = call["times"], call["times"]["reschedules"]
        if reschedules is None:
            reschedules = Unsupported("task_reschedule_count in a sensor's retry or alert, or a DAG's alert,")
        ti = Space(**call["ids"], **task_times(times["task"]), xcom_push=self.xcom_push, xcom_pull=self.xcom_pull)
        dag = Dag(ti.dag_id, **call["dag"])
        return {
            "macros": MACROS, "conn": Registry(self.connection), "triggering_asset_events": EVENTS,
            "var": {
                "value": Registry(self.variable),
                "json": Registry(lambda key, default=REQUIRED: self.variable(key, default, True)),
            },
            **given["inputs"], **given, **dates, **previous,
            "ds": date.strftime("%Y-%m-%d"), "ds_nodash": day, "ts": stamp, "ts_nodash": date.strftime("%Y%m%dT%H%M%S"),
            "ts_nodash_with_tz": stamp.replace("-", "").replace(":", ""),
            "run_id": ti.run_id, "ti": ti, "task_instance": ti, "task_reschedule_count": reschedules,
            "task_instance_key_str": "%s__%s__%s" % (ti.dag_id, ti.task_id, day),
            "dag": dag, "task": Space(task_id=ti.task_id, dag_id=ti.dag_id, dag=dag, owner=call.get("owner")),
            "dag_run": Space(
                dag_id=ti.dag_id, run_id=ti.run_id, run_type=call["runType"], conf=given["params"],
                **dates, **run_times(times["run"]),
            ),
        }

    def stand_in(self):
        """Makes `airflow` importable, unless the real one is installed."""
        if real := importlib.util.find_spec("airflow"):
            return sys.meta_path.insert(0, ConnectOnImport(real, self.context))
        variable = {"Variable": Space(get=self.variable, set=self.set_variable)}
        hook = {"BaseHook": type("BaseHook", (), {"get_connection": staticmethod(self.connection)})}
        current = {"get_current_context": self.context}
        modules = {
            "": {"AirflowException": EXCEPTIONS["AirflowException"]},
            ".exceptions": EXCEPTIONS, ".macros": vars(MACROS),
            ".models": variable, ".models.variable": variable,
            ".hooks": {}, ".hooks.base": hook,
            ".operators": {}, ".operators.python": current,
            ".sdk": {**variable, **hook, **current, "Connection": Space(get=self.connection), "Asset": Asset},
            ".sdk.exceptions": EXCEPTIONS,
        }
        for suffix, members in modules.items():
            spec = importlib.machinery.ModuleSpec("airflow" + suffix, None, is_package=True)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            vars(module).update(members)
            parent, _, name = module.__name__.rpartition(".")
            if parent:
                setattr(sys.modules[parent], name, module)
        sys.meta_path.insert(0, RefuseTheRest)

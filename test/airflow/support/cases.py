"""Builds an Airflow DAG for each of the shared cases in cases.json, which lies beside it."""

import json
from datetime import timedelta
from pathlib import Path

from airflow.exceptions import AirflowFailException, AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, get_current_context, task


def act(does, inputs, attempt):
    if does == "succeed":
        return None
    if does == "echo":
        return inputs if len(inputs) > 1 else next(iter(inputs.values()), None)
    if isinstance(does, str):
        raise {"fail": ValueError, "skip": AirflowSkipException, "failNoRetry": AirflowFailException}[does]()
    if "failTimes" in does:
        return act("fail" if attempt <= does["failTimes"] else "echo", inputs, attempt)
    return next(does[name] for name in ("branch", "shortCircuit", "return") if name in does)


def build(spec, built):
    does = spec["does"]
    options = {"task_id": spec["id"], "retries": spec.get("retries", 0), "retry_delay": timedelta(0)}
    if "triggerRule" in spec:
        options["trigger_rule"] = spec["triggerRule"]
    if does == "empty":
        return EmptyOperator(**options)

    def run(**given):
        ti = get_current_context()["ti"]
        names = [axis["name"] for axis in spec.get("expand", [])]
        inputs = json.loads(json.dumps({name: given[name] for name in names}))
        if "collects" in spec:
            inputs["values"] = list(given["values"] or [])
        if inputs:
            ti.xcom_push("received", inputs)
        return act(spec.get("doesAtIndex", {}).get(str(ti.map_index), does), inputs, ti.try_number)

    decorate = task
    if isinstance(does, dict) and "branch" in does:
        decorate = task.branch
    elif isinstance(does, dict) and "shortCircuit" in does:
        decorate = task.short_circuit
        options["ignore_downstream_trigger_rules"] = does.get("ignoreDownstreamTriggerRules", True)
    make = decorate(**options)(run)
    fixed = {"values": built[spec["collects"]]} if "collects" in spec else {}
    if "expand" not in spec:
        return make(**fixed)
    axes = {axis["name"]: built[axis["from"]] if "from" in axis else axis["over"] for axis in spec["expand"]}
    return make.partial(**fixed).expand(**axes)


for case in json.loads(Path(__file__).with_suffix(".json").read_text()):
    with DAG(case["id"], is_paused_upon_creation=False):
        built = {}
        for spec in case["tasks"]:
            node = built[spec["id"]] = build(spec, built)
            if spec.get("setup"):
                node.as_setup()
            if spec.get("teardown"):
                node.as_teardown(on_failure_fail_dagrun=spec.get("onFailureFailRun", False))
            for upstream in spec["upstream"]:
                built[upstream] >> node

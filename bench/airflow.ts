// Needs the Airflow that .ci/install-airflow installs, or DAGWIRE_PYTHON.
import { python } from "../test/airflow/support/python.js";

process.env.DAGWIRE_PYTHON = python;

export { pythonAtScale } from "./airflow/scale.js";
export { versusAirflow } from "./airflow/versus.js";

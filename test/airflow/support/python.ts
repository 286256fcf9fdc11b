import { homedir } from "node:os";
import { join } from "node:path";

const services = process.env.DAGWIRE_SERVICES_DIR ?? join(homedir(), ".cache/dagwire/services");

/** The interpreter that has Airflow: by default, the one that .ci/install-airflow installs. */
export const python = process.env.DAGWIRE_PYTHON || join(services, "airflow/bin/python");

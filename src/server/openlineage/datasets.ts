// Assets under the names of https://openlineage.io/docs/spec/naming, so that other tools' events meet ours.
import { HAS_CONTAINERS } from "../../../sdk/contract/asset-name.js";
import { maskSecrets } from "../../../sdk/contract/sensitive.js";

export interface Dataset {
  namespace: string;
  name: string;
}

const URI = /^([a-z][\w+.-]*):\/\/(?:([^/]*)@)?([^/?]*)([^?]*)/i;
const GLUE_TABLE = /^(arn:aws:glue:[^:]+:[^:]+):(table\/.+)/;
const ALIASES = new Map(Object.entries({ postgresql: "postgres", mariadb: "mysql", s3a: "s3", s3n: "s3", gcs: "gs" }));
/** These namespaces always have a port. */
const PORTS = new Map(
  Object.entries({
    cassandra: 9042,
    hive: 10_000,
    kafka: 9092,
    mssql: 1433,
    mysql: 3306,
    oracle: 1521,
    postgres: 5432,
    presto: 8080,
    redshift: 5439,
    sqlserver: 1433,
    trino: 8080,
  }),
);
const HAS_TABLES =
  /^(awsathena|cassandra|crate|db2|hive|mssql|mysql|oracle|postgres|presto|redshift|snowflake|sqlserver|teradata|trino)$/;
const HAS_ROOTED_PATHS = /^(dbfs|file|hdfs)$/;

/** A URI is parted into its source and a name there, without its credentials or query. */
function datasetOf(asset: string, namespace: string): Dataset {
  const [, catalog, table] = GLUE_TABLE.exec(asset) ?? [];
  if (catalog && table) return { namespace: catalog, name: table };
  // A name may hold a token, and that of an old version a password, whose slash would pass for the start of the path.
  const masked = maskSecrets(asset);
  const [, written, login, host, path = ""] = URI.exec(masked) ?? [];
  if (!written) return { namespace, name: masked };
  const scheme = ALIASES.get(written.toLowerCase()) ?? written.toLowerCase();
  if (!host) return { namespace: scheme, name: path || "/" };

  const parts = path.split("/").filter(Boolean);
  if (scheme === "bigquery") return { namespace: scheme, name: [host, ...parts].join(".") };
  const port = PORTS.get(scheme);
  const address = port ? host.toLowerCase() + (/:\d+$/.test(host) ? "" : `:${port}`) : host;
  const container = login && HAS_CONTAINERS.test(scheme) ? `${login.split(":")[0]}@` : "";
  const name = HAS_TABLES.test(scheme) ? parts.join(".") : path.slice(HAS_ROOTED_PATHS.test(scheme) ? 0 : 1);
  return { namespace: `${scheme}://${container}${address}`, name: name || "/" };
}

/** `namespace` is for the assets that are no URI. Several spellings of one dataset give it once. */
export function datasetsOf(assets: readonly string[], namespace: string): Dataset[] {
  const datasets = assets.map((asset) => datasetOf(asset, namespace));
  return [...new Map(datasets.map((dataset) => [JSON.stringify(dataset), dataset])).values()];
}

import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "dagwire/operators";
import { freePort } from "../../support/ports.js";
import { attempt } from "../support/attempt.js";
import { startIsolated } from "../support/isolated.js";
import { installed, type Programs } from "../support/programs.js";
import { connection } from "../support/sql-tasks.js";

const ENGINES = {
  trino: { java: () => "java", main: "io.trino.server.TrinoServer", hive: "hive", security: "allow-all", config: [] },
  presto: {
    // It needs the Java 8 that its package brings.
    java: () => installed("presto/bin/java"),
    main: "com.facebook.presto.server.PrestoServer",
    hive: "hive-hadoop2",
    security: "legacy",
    config: ["discovery-server.enabled=true"],
  },
};

/** A cluster of one node, with the catalogs tpch and hive. */
export async function startCoordinator(programs: Programs, type: keyof typeof ENGINES) {
  const { java, main, hive, security, config } = ENGINES[type];
  const home = installed(`${type}/opt/${type}-server`);
  const folder = programs.folder();
  const port = await freePort();
  const settings = { type, host: "127.0.0.1", port, login: "etl" };
  for (const path of ["etc/catalog", "plugin", "lake"]) mkdirSync(join(folder, path), { recursive: true });
  for (const plugin of [hive, "tpch"]) symlinkSync(join(home, "plugin", plugin), join(folder, "plugin", plugin));
  const files = {
    config: [
      "node.environment=test",
      "node.bind-ip=127.0.0.1",
      "node.internal-address=127.0.0.1",
      `http-server.http.port=${port}`,
      `discovery.uri=http://127.0.0.1:${port}`,
      ...config,
    ],
    // By default, no user may act as another.
    "access-control": ["access-control.name=allow-all"],
    "catalog/tpch": ["connector.name=tpch"],
    "catalog/hive": [
      `connector.name=${hive}`,
      "hive.metastore=file",
      `hive.metastore.catalog.dir=file://${folder}/lake`,
      `hive.security=${security}`,
    ],
  };
  for (const [name, lines] of Object.entries(files))
    writeFileSync(join(folder, `etc/${name}.properties`), lines.join("\n"));
  const flags = [
    "-Xmx1g",
    "-XX:+UseG1GC",
    "-XX:TieredStopAtLevel=1",
    "-Djdk.attach.allowAttachSelf=true",
    "-Dconfig=etc/config.properties",
  ];
  const args = [...flags, "-cp", `${home}/lib/*`, main];
  const ready = () => attempt(settings).run(sql("SELECT * FROM tpch.tiny.region", { connection }));
  const options = { cwd: folder, env: { LC_ALL: "C.UTF-8" } };
  // Presto opens JMX and Thrift ports on every address, and has no setting against that.
  if (type === "presto") await startIsolated(programs, port, [java(), ...args], ready, options);
  else await programs.start(java(), args, ready, options);
  return settings;
}

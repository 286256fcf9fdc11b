import { hiveHook } from "dagwire/hooks";
import { hivePartition, sql } from "dagwire/operators";
import { expect } from "vitest";
import { attempt } from "../support/attempt.js";
import { connection } from "../support/sql-tasks.js";

/** Needs the empty table lake.events (n int), partitioned by ds and country. */
export async function expectPartitionsToBeSensed(settings: object) {
  const sense = (partition?, table = "lake.events") =>
    attempt(settings, { params: { country: "cote d'i/v=%" } }).run(hivePartition(table, { connection, partition }));
  expect(await sense()).toBe(false);
  const insert = "INSERT INTO lake.events VALUES (1, '2021-03-03', 'fr'), (2, '2021-03-04', ?)";
  await attempt(settings).run(sql(insert, { connection, parameters: ["cote d'i/v=%"] }));

  const found = { ds: "2021-03-04", country: "cote d'i/v=%" };
  expect(await sense()).toEqual(found);
  expect(await sense("ds>'2021-03-01' AND country='{{ params.country }}'")).toEqual(found);
  expect(await sense({ country: "{{ params.country }}" })).toEqual(found);
  expect(await sense({ ds: "{{ ds }}", country: "fr" })).toBe(false);
  await expect(sense("day='x'")).rejects.toThrow("partitioned by ds, country");
  await expect(sense(undefined, "lake.missing")).rejects.toThrow(/missing/);
  const all = await attempt(settings).call(async (context) =>
    (await hiveHook(context, connection)).partitions("lake.events"),
  );
  expect(all).toHaveLength(2);
}

import { join } from "node:path";
import { sql } from "dagwire/operators";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { testDatabase } from "../sql/suites/database.js";
import { testMysqlFamily } from "../sql/suites/mysql-family.js";
import { testMysqlTls } from "../sql/suites/tls.js";
import { attempt } from "../support/attempt.js";
import { startMysql } from "../support/mysql-servers.js";
import { Programs } from "../support/programs.js";
import { connection, runOn } from "../support/sql-tasks.js";

const programs = new Programs();
let mysql: Awaited<ReturnType<typeof startMysql>>;
const run = runOn(() => mysql, { rows: "arrays" });
beforeAll(async () => {
  mysql = await startMysql(programs);
});
afterAll(() => programs.stop());

testDatabase("mysql", () => mysql);
testMysqlFamily(() => mysql);
describe("TLS", () => testMysqlTls(programs, startMysql, "performance_schema"));

test("a vector is an array, with and without parameters", async () => {
  await run("CREATE TABLE vectors (v vector(3))");
  await run("INSERT INTO vectors VALUES (STRING_TO_VECTOR(?)), (NULL)", { parameters: [[0.1, 2, -3e10]] });
  const rows = [[[0.1, 2, -3e10]], [null]];
  expect(await run("SELECT v FROM vectors")).toEqual(rows);
  expect(await run("SELECT v FROM vectors LIMIT ?", { parameters: [2] })).toEqual(rows);
});

test("a dollar-quoted body stays whole, and takes only plain values", async () => {
  const script = `CREATE FUNCTION js() RETURNS int LANGUAGE JAVASCRIPT AS $$ let n = '{{ params.n }}'; return n; $$;
    SELECT routine_definition FROM information_schema.routines WHERE routine_name = 'js'`;
  const create = (n: string) => attempt(mysql, { params: { n } }).run(sql(script, { connection, rows: "arrays" }));
  await expect(create("$$")).rejects.toThrow("dollar-quoted code");
  expect(await create("1")).toEqual([[" let n = '1'; return n; "]]);
});

describe("caching_sha2_password without TLS", () => {
  /** The server asks for the password itself only from an account that it has not cached, so each is new. */
  async function signIn(login: string, extra: object) {
    await run(`CREATE USER ${login} IDENTIFIED WITH caching_sha2_password BY '${mysql.password}'`);
    const settings = { ...mysql, login, schema: undefined, extra: { ssl_mode: "DISABLED", ...extra } };
    return runOn(() => settings, { rows: "arrays" })("SELECT current_user()");
  }

  test("names the extras that it needs", () =>
    expect(signIn("keyless", {})).rejects.toThrow(/server_public_key_path, or get_server_public_key/));

  test("works with the server's key in a file", async () => {
    const [[folder]] = await run("SELECT @@datadir");
    expect(await signIn("pinned", { server_public_key_path: join(folder, "public_key.pem") })).toEqual([["pinned@%"]]);
  });

  test("asks for the key when it may", async () => {
    expect(await signIn("asking", { get_server_public_key: true })).toEqual([["asking@%"]]);
    expect(await signIn("from_url", { get_server_public_key: "true" })).toEqual([["from_url@%"]]);
    await expect(signIn("refusing", { get_server_public_key: "false" })).rejects.toThrow("RSA key");
  });
});

// The answers of Trino's gateways, which one Trino node never gives, from a loopback server.
import { sql } from "dagwire/operators";
import { describe, expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { attempt } from "../support/attempt.js";
import { serve } from "../support/scripted-server.js";

describe("Trino's protocol", () => {
  const SUBMIT = "POST /v1/statement";
  const select = (host: string, type = "trino") =>
    attempt({ type, host, login: "etl", password: "pw" }).run(sql("SELECT n", { connection: "service" }));

  test.each(["trino", "presto"])("%s passes the connection test", async (type) => {
    const { host, to } = await serve(() => ({
      [SUBMIT]: [[200, { columns: [{ name: "n", type: "integer" }], data: [[1]] }]],
    }));
    await attempt({ type, host, login: "etl" }).call((context) => connectionChecks[type](context, "service"));
    expect(to(SUBMIT).map(({ body }) => body)).toEqual(["SELECT 1"]);
  });

  test("rides out a busy gateway, and follows empty pages", async () => {
    const { host, to } = await serve((url) => ({
      [SUBMIT]: [[502], [429, "", { "retry-after": "1" }], [200, { nextUri: `${url}/1` }]],
      "GET /1": [[503], [504], [200, { nextUri: `${url}/2`, columns: [{ name: "n", type: "bigint" }] }]],
      "GET /2": [[200, '{"data": [[1], [9007199254740993]]}']],
    }));
    expect(await select(host, "presto")).toEqual([{ n: 1 }, { n: "9007199254740993" }]);
    const [, limited, accepted] = to(SUBMIT);
    expect(accepted.at - limited.at).toBeGreaterThan(900);
    expect(accepted.headers).toMatchObject({ "x-presto-user": "etl", authorization: `Basic ${btoa("etl:pw")}` });
  });

  test("asks again after a 200 with no body", async () => {
    const { host, to } = await serve((url) => ({
      [SUBMIT]: [[200, { nextUri: `${url}/1` }]],
      "GET /1": [[200], [200, { columns: [{ name: "n", type: "bigint" }], data: [[1]] }]],
    }));
    expect(await select(host)).toEqual([{ n: 1 }]);
    expect(to("DELETE /1")).toEqual([]);
  });

  test("acts as the user that SET SESSION AUTHORIZATION names, until it is reset", async () => {
    const { host, to } = await serve(() => ({
      [SUBMIT]: [
        [200, {}, { "x-trino-set-authorization-user": "ann" }],
        [200, {}, { "x-trino-reset-authorization-user": "true" }],
        [200, {}],
      ],
    }));
    const script = "SET SESSION AUTHORIZATION ann; RESET SESSION AUTHORIZATION; SELECT 1";
    await attempt({ type: "trino", host, login: "etl" }).run(sql(script, { connection: "service" }));
    const users = to(SUBMIT).map(({ headers }) => `${headers["x-trino-original-user"]} as ${headers["x-trino-user"]}`);
    expect(users).toEqual(["etl as etl", "etl as ann", "etl as etl"]);
    expect(to(SUBMIT)[0].headers["x-trino-client-capabilities"]).toContain("SESSION_AUTHORIZATION");
  });

  test("any other status fails the task and ends the query", async () => {
    const { host, to } = await serve((url) => ({
      [SUBMIT]: [[200, { nextUri: `${url}/1` }]],
      "GET /1": [[500, "broken"]],
    }));
    await expect(select(host)).rejects.toThrow("HTTP 500: broken");
    expect(to("DELETE /1")).toHaveLength(1);
  });

  test("the password does not follow a page to another origin", async () => {
    const other = await serve(() => ({ "GET /1": [[200, {}]] }));
    const { host } = await serve(() => ({ [SUBMIT]: [[200, { nextUri: `${other.host}/1` }]] }));
    await select(host);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});

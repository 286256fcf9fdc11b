import fc from "fast-check";
import { expect, test } from "vitest";
import {
  connectionFromEnv,
  isSensitiveName,
  maskSecrets,
  namesIn,
  parseConnection,
  secretsOf,
  variableFromEnv,
} from "#sdk/contract/connection-formats.js";
import { checkExactNumbers } from "#sdk/contract/exact-json.js";
import { parseConnectionsFile, parseVariablesFile } from "#src/secrets/index.js";

test.each([
  [
    "postgresql://me:p%40ss%2F@db:5432/sales?sslmode=require",
    {
      type: "postgres",
      login: "me",
      password: "p@ss/",
      host: "db",
      port: 5432,
      schema: "sales",
      extra: { sslmode: "require" },
    },
  ],
  ["google-cloud-platform://?__extra__=%7B%22a%22%3A%5B1%5D%7D", { type: "google_cloud_platform", extra: { a: [1] } }],
  [
    "aws://key:a+b@/?region_name=eu&empty=",
    { type: "aws", login: "key", password: "a+b", extra: { region_name: "eu", empty: "" } },
  ],
  [
    "http://https://me:p@ss:50%@api.test:8443",
    { type: "http", login: "me", password: "p@ss:50%", host: "https://api.test", port: 8443 },
  ],
  ["http://https%3A%2F%2Fapi.test%2FV1", { type: "http", host: "https://api.test/V1" }],
  ["mysql://[::1]:3306", { type: "mysql", host: "::1", port: 3306 }],
  ["sqlite:////data/a.db", { type: "sqlite", schema: "/data/a.db" }],
  [
    '{"conn_type": "smtp", "port": "25", "login": null, "extra": "{\\"a\\": true}"}',
    { type: "smtp", port: 25, extra: { a: true } },
  ],
])("reads %s", (written, fields) => {
  expect(parseConnection("c", written)).toStrictEqual({ id: "c", extra: {}, ...fields });
});

test("any text survives percent-encoding in each part of a URI", () => {
  const part = fc.string({ unit: "grapheme", minLength: 1 });
  const property = fc.property(part, part, part, part, part, (login, password, host, schema, value) => {
    const [l, p, h, s, v] = [login, password, host, schema, value].map(encodeURIComponent);
    expect(parseConnection("c", `x://${l}:${p}@${h}/${s}?k=${v}`)).toEqual({
      id: "c",
      type: "x",
      login,
      password,
      host,
      schema,
      extra: { k: value },
    });
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["postgres://me:hunter2#1@db/x", "percent-encoded"],
  ["postgres://me:12/hunter2@db/x", "percent-encoded"],
  ["postgres://me:hunter2@db:99999", "port must be"],
  ['{"password": "hunter2"}', "type is missing"],
  ['{"conn_type": "x", "password": hunter2}', "not valid JSON"],
  ['{"conn_type": "x", "pasword": "hunter2"}', '"pasword"'],
  ['{"conn_type": "x", "port": "hunter2"}', "port must be"],
  ['{"conn_type": "x", "extra": "hunter2"}', "extra that is not JSON"],
  ['{"conn_type": "x", "extra": ["hunter2"]}', "must be a JSON object"],
])("refuses %s and does not repeat the password", (written, cause) => {
  expect(() => parseConnection("c", written)).toThrow(cause);
  expect(() => parseConnection("c", written)).toThrow(/^(?!.*hunter2)/);
});

test("finds a connection's secrets, and never a blank one", () => {
  const extra = {
    region: "eu",
    headers: { "X-Api-Key": "one" },
    keyfile_dict: { id: "two" },
    proxy: "http://u:three@p",
    token: " ",
  };
  const connection = {
    id: "c",
    type: "jdbc",
    host: "jdbc:x://h;password=four;a=b",
    login: "me",
    password: "five",
    extra,
  };
  expect(secretsOf(connection).sort()).toEqual(["five", "four", "one", "three", "two"]);
  expect(secretsOf({ id: "c", type: "x", password: "", extra: {} })).toEqual([]);
  expect(["DB_PASSWORD", "privateKey", "bucket", "key"].map(isSensitiveName)).toEqual([true, true, false, false]);
});

const asSaved = (text) => [
  text,
  `\ufeff${text}`,
  text.replaceAll("\n", "\r\n"),
  `\n\n${text}\n  \n`,
  `\ufeff\r\n${text}`,
];
const fields = {
  conn_type: "postgres",
  host: "db",
  login: "rené",
  password: "0123",
  port: 5432,
  schema: null,
  extra: '{"a": "b"}',
};

test.each([
  ["json", JSON.stringify({ shop: fields }, null, 2)],
  [
    "yaml",
    `shop:\n  conn_type: postgres\n  extra: '{"a": "b"}'\n  host: db\n  login: "ren\\xE9"\n  password: 0123\n  port: 5432\n  schema: null\n`,
  ],
  ["env", "# exported\nshop=postgres://ren%C3%A9:0123@db:5432/?a=b\n"],
  ["env with JSON", `shop=${JSON.stringify(fields)}\n`],
  ["yaml with URIs", "shop: postgres://rené:0123@db:5432/?a=b\n"],
])("imports connections from %s, however the file was saved", async (_, text) => {
  for (const saved of asSaved(text)) {
    expect(await parseConnectionsFile(saved)).toEqual([
      { id: "shop", type: "postgres", host: "db", login: "rené", password: "0123", port: 5432, extra: { a: "b" } },
    ]);
  }
});

test.each([
  ["a=x://\nhunter2\n", "line 2 is not"],
  ["a=x://\na=y://\n", "line 2 repeats"],
  ["a:\n  password: [hunter2\n", "not valid YAML"],
  ['\ufeff\n{"a": "x://",\r\n"b": "hunter2",\r\n}', "line 4 is not valid JSON"],
  ['[{"a": "x://",\n"b": "hunter2"', "not valid JSON"],
  ['[{"a":"x://?b=hunter2"}]', "must map"],
  ['// exported\n{"a": "hunter2"}', "not valid JSON"],
  ['  "a": {\n    "password": "hunter2"\n  },\n  "b": "x://"\n}\n', "not valid JSON, which must start with {"],
  ['[2026-01-01] INFO exporting\n{\n  "a": "hunter2"\n}\n', "not valid JSON"],
  ['Warning: old config\n{\n  "a": "hunter2"\n}\n', "not valid JSON, which must start with {"],
  ['"a": "hunter2", "b": "x://"}', "a JSON file would start with {"],
  ["- hunter2\n", "must map"],
  ["{\0\n\0", "UTF-8"],
])("names what is wrong with the file %j", async (text, cause) => {
  const { message } = await parseConnectionsFile(text).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain("hunter2");
});

test.each([
  ["yaml", "shop:\n  conn_type: http\n  extra: ''\n  host: ''\n  port: 0\n"],
  ["json", '{"shop": {"conn_type": "http", "extra": "", "host": "", "port": 0}}'],
  ["json with text", '{"shop": {"conn_type": "http", "port": "0"}}'],
  ["env", "shop=http://:0\n"],
])("port 0 in %s means no port", async (_, text) => {
  expect(await parseConnectionsFile(text)).toEqual([{ id: "shop", type: "http", extra: {} }]);
});

test.each([
  ['{"a": {"conn_type": "x",\n"extra": {"id": 1234567890123456789}}}', "Line 2 of the file"],
  ['{"a": {"conn_type": "x", "extra": "{\\"id\\": 1234567890123456789}"}}', 'The connection "a"'],
  ["a:\n  conn_type: x\n  extra:\n    ids: [1, -1234567890123456789]\n", "Line 4 of the file"],
  ["a=x://?__extra__=%7B%22id%22%3A1234567890123456789%7D", 'The connection "a"'],
  ['a={"conn_type": "x", "extra": {"id": 1234567890123456789}}', 'The connection "a"'],
])("refuses to round the number in %j", async (text, place) => {
  await expect(parseConnectionsFile(text)).rejects.toThrow(`${place} has a number of 19 digits`);
});

test("long digits are kept where they are text", async () => {
  const [{ password, extra }] = await parseConnectionsFile(
    "a:\n  conn_type: x\n  password: 1234567890123456789\n  extra: {id: '1234567890123456789', most: 9007199254740992}\n",
  );
  expect([password, extra]).toEqual(["1234567890123456789", { id: "1234567890123456789", most: 2 ** 53 }]);
});

test("a whole number is refused exactly when its digits would change", () => {
  const refuses = (json) => {
    try {
      checkExactNumbers(json, "It");
      return false;
    } catch {
      return true;
    }
  };
  const exact = fc.property(fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }), fc.string(), (number, text) => {
    const json = `[${JSON.stringify(`${text}${number}`)},${number}]`;
    expect(refuses(json)).toBe(JSON.stringify(JSON.parse(json)) !== json);
  });
  fc.assert(exact, { seed: 1, numRuns: 500 });
  const written = fc.property(
    fc.jsonValue(),
    fc.double(),
    (value, number) => !refuses(JSON.stringify([value, number])),
  );
  fc.assert(written, { seed: 1, numRuns: 500 });
});

test.each([
  ["https://api/v1?api_key=SECRET&page=2", "https://api/v1?api_key=***&page=2"],
  ["jdbc:postgresql://db/x?sslpassword=SECRET", "jdbc:postgresql://db/x?sslpassword=***"],
  ["jdbc:sqlserver://db;password={SE;CRET};a=b", "jdbc:sqlserver://db;password=***;a=b"],
  ["jdbc:oracle:thin:scott/SECRET@db:1521/x", "jdbc:oracle:thin:scott/***@db:1521/x"],
  ["jdbc:db2://db:50000/x:password=SECRET;", "jdbc:db2://db:50000/x:password=***;"],
  ["host=db password=SECRET dbname=x", "host=db password=*** dbname=x"],
  ["Endpoint=x; AccountKey=SECRET==", "Endpoint=x; AccountKey=***"],
  ["https://bob:SE/CRET@host/v1", "https://bob:***@host/v1"],
  ["https://host:8080/users/bob@example.com", "https://host:8080/users/bob@example.com"],
  ["http://[::1]:80/a@b?tokens=3", "http://[::1]:80/a@b?tokens=3"],
])("%s is shown as %s", (text, shown) => {
  expect(maskSecrets(text)).toBe(shown);
});

test("Airflow's environment variables count, after ours", () => {
  const env = {
    AIRFLOW_CONN_A: "x://theirs",
    AIRFLOW_CONN_B: "x://theirs",
    DAGWIRE_CONN_B: "x://ours",
    AIRFLOW_VAR_C: "",
  };
  expect(
    namesIn(env, "connection")
      .sort()
      .map((id) => connectionFromEnv(env, id).host),
  ).toEqual(["theirs", "ours"]);
  expect([variableFromEnv(env, "c"), variableFromEnv(env, "d")]).toEqual(["", undefined]);
});

test("imports variables with every digit, however the file was saved", () => {
  const text = `{\n"città": "a 1 \\"b\\"",\n"id": 1234567890123456789,\n"conf": {"value": [1.0, null]},\n"noted": {"value": true, "description": "Why"}\n}`;
  for (const saved of asSaved(text)) {
    expect(parseVariablesFile(saved)).toEqual([
      { key: "città", value: 'a 1 "b"' },
      { key: "id", value: "1234567890123456789" },
      { key: "conf", value: '{"value":[1.0,null]}' },
      { key: "noted", value: "true", description: "Why" },
    ]);
  }
});

test("imports the numbers that only Python writes", () => {
  const values = parseVariablesFile('{"a": NaN, "b": [-Infinity, "NaN"], "c": Infinity}').map(({ value }) => value);
  expect(values).toEqual(["NaN", '[-Infinity,"NaN"]', "Infinity"]);
});

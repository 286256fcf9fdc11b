import { CreateBucketCommand } from "@aws-sdk/client-s3";
import { s3Hook } from "dagwire/hooks";
import { s3Key } from "dagwire/operators";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { freePort } from "../support/ports.js";
import { attempt } from "./support/attempt.js";
import { installed, Programs } from "./support/programs.js";

const programs = new Programs();
let aws: { type: string; login: string; password: string; extra: { endpoint_url: string } };

const withHook = (work, settings: object = aws) =>
  attempt(settings).call(async (context) => work(await s3Hook(context)));
const sense = (keys, options = {}) => attempt(aws).run(s3Key(keys, options));
async function keysOf(objects) {
  const keys: string[] = [];
  for await (const { key } of objects) keys.push(key);
  return keys;
}

beforeAll(async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const folder = programs.folder();
  aws = { type: "aws", login: "dagwire", password: "not-a-secret", extra: { endpoint_url: `http://${address}` } };
  const env = {
    MINIO_ROOT_USER: aws.login,
    MINIO_ROOT_PASSWORD: aws.password,
    MINIO_UPDATE: "off",
    MINIO_BROWSER: "off",
    MINIO_CALLHOME_ENABLE: "off",
    HOME: folder,
  };
  const ready = () => withHook((s3) => s3.client.send(new CreateBucketCommand({ Bucket: "lake" })));
  await programs.start(
    installed("servers/bin/minio"),
    ["server", "--quiet", "--address", address, `${folder}/data`],
    ready,
    { env },
  );
});
afterAll(() => programs.stop());

test("the hook writes, lists, reads and deletes keys with awkward characters", async () => {
  await withHook(async (s3) => {
    const key = "odd/a b+c%20?#é&<\u0001.txt";
    await s3.write(`s3://lake/${key}`, "héllo", { contentType: "text/plain" });
    expect(await keysOf(s3.list("s3://lake/odd/a b+"))).toEqual([key]);
    expect(await s3.head({ bucket: "lake", key })).toMatchObject({ bucket: "lake", key, size: 6 });
    expect(await s3.read({ bucket: "lake", key })).toBe("héllo");
    await s3.write({ bucket: "lake", key }, Buffer.from("héllo", "latin1"));
    await expect(s3.read({ bucket: "lake", key })).rejects.toThrow("is not UTF-8 text");
    await s3.delete({ bucket: "lake", key });
    expect(await s3.head({ bucket: "lake", key })).toBeUndefined();
    await expect(s3.read({ bucket: "lake", key })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect(await keysOf(s3.list("s3://lake/odd/"))).toEqual([]);
  });
});

test("the sensor waits for every key", async () => {
  const keys = ["s3://lake/in/{{ ds }}/a", "s3://lake/in/{{ ds }}/b"];
  await withHook((s3) => s3.write("s3://lake/in/2021-03-04/a", ""));
  expect(await sense(keys)).toBe(false);
  await withHook((s3) => s3.write("s3://lake/in/2021-03-04/b", "b"));
  expect(await sense(keys)).toMatchObject([{ key: "in/2021-03-04/a" }, { key: "in/2021-03-04/b", size: 1 }]);
  expect(await sense("in/*", { bucket: "lake" })).toBe(false);
  const nonEmpty = { bucket: "lake", wildcard: true, check: (objects) => objects.every(({ size }) => size > 0) };
  expect(await sense("in/*", nonEmpty)).toBe(false);
  expect(await sense("in/*/[!a]", nonEmpty)).toHaveLength(1);
});

test("a wildcard crosses slashes and pages", async () => {
  await withHook(async (s3) => {
    for (let batch = 0; batch < 20; batch++) {
      await Promise.all(Array.from({ length: 50 }, (_, n) => s3.write(`s3://lake/many/a-${batch}-${n}`, "")));
    }
    await s3.write("s3://lake/many/z/deep/part-7.csv", "");
    expect(await keysOf(s3.list("s3://lake/many/"))).toHaveLength(1001);
  });
  expect(await sense("s3://lake/many/*-[0-9].cs?", { wildcard: true })).toMatchObject([
    { key: "many/z/deep/part-7.csv" },
  ]);
  expect(await sense("s3://lake/many/*.json", { wildcard: true })).toBe(false);
});

test("faults fail the sensor instead of leaving it waiting", async () => {
  await expect(sense("s3://nowhere/*", { wildcard: true })).rejects.toThrow("NoSuchBucket");
  await expect(sense("s3://nowhere/key")).rejects.toThrow("NoSuchBucket");
  await expect(sense("bare/key")).rejects.toThrow("is not a place in S3");
  await expect(attempt({ ...aws, password: "wrong" }).run(s3Key("s3://lake/a"))).rejects.toThrow(/403.*Check the keys/);
});

test("a connection without keys is refused before any client is made", async () => {
  await expect(withHook(() => {}, { type: "aws", extra: aws.extra })).rejects.toThrow("needs an access key");
});

test("the client is kept until the connection changes", async () => {
  const client = await withHook((s3) => s3.client);
  expect(await withHook((s3) => s3.client)).toBe(client);
  expect(await withHook((s3) => s3.client, { ...aws, password: "rotated" })).not.toBe(client);
});

test("the connection test tells good keys from bad", async () => {
  const check = (settings) => attempt(settings).call((context) => connectionChecks.aws(context, "service"));
  await check(aws);
  await expect(check({ ...aws, password: "wrong" })).rejects.toThrow(/signature/i);
});

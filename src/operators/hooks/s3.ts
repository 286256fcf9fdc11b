import { isUtf8 } from "node:buffer";
import { setMaxListeners } from "node:events";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { S3Client } from "@aws-sdk/client-s3";
import { DagwireError } from "../../../sdk/contract/index.js";
import type { S3Object } from "../../../sdk/operators/services/storage.js";
import { loadDriver } from "../drivers.js";
import { connectionOfType, type HookContext, unreachable } from "./connection.js";
import { Pool, type Poolable } from "./pool.js";
import { s3ClientConfig } from "./s3-client.js";
import { literalPrefix, wildcardMatcher } from "./wildcard.js";

/** `s3://bucket/key`, or the two apart. */
export type S3Location = string | { bucket: string; key: string };

export interface S3Hook {
  /** The SDK's client, for anything else. Pass it the context's signal. */
  readonly client: S3Client;
  /** Undefined if there is no such object, or no such bucket. */
  head(location: S3Location): Promise<S3Object | undefined>;
  /** Every object whose key starts with the location's, through every page. */
  list(prefix: S3Location): AsyncIterable<S3Object>;
  /** Every object whose key fits a pattern of `*`, `?` and `[a-z]`. */
  match(pattern: S3Location): AsyncIterable<S3Object>;
  stream(location: S3Location): Promise<Readable>;
  /** The content as UTF-8 text. */
  read(location: S3Location): Promise<string>;
  /** Creates or replaces an object. */
  write(location: S3Location, body: string | Uint8Array, options?: { contentType?: string }): Promise<void>;
  /** Succeeds also if there is no such object. */
  delete(location: S3Location): Promise<void>;
}

export const S3_CONNECTION_TYPES = ["aws", "s3"];

const pool = new Pool<Poolable & { client: S3Client }>();
/** A client has no session to reset, and Node does not wait for idle keep-alive sockets. */
const stateless = { async park() {}, async resume() {} };

function parseLocation(location: S3Location, needsKey = true): { Bucket: string; Key: string } {
  // Not `new URL`: in a key, ? and # and % are ordinary characters.
  const [Bucket, Key = ""] =
    typeof location === "string"
      ? (/^s3[an]?:\/\/([^/]+)(?:\/(.*))?$/is.exec(location)?.slice(1) ?? [])
      : [location.bucket, location.key];
  if (Bucket && (Key || !needsKey)) return { Bucket, Key };
  const advice = "Write it like s3://bucket/key, or give both a bucket and a key";
  throw new DagwireError("INVALID_INPUT", `${JSON.stringify(location)} is not a place in S3. ${advice}.`);
}

function objectOf(bucket: string, key: string, size = 0, modified?: Date, etag = ""): S3Object {
  return { bucket, key, size, lastModified: modified?.toISOString() ?? "", etag: etag.replaceAll('"', "") };
}

/** Reaches S3, or a server that speaks its API. */
export async function s3Hook(context: HookContext, connectionId = "aws_default"): Promise<S3Hook> {
  const connection = await connectionOfType(context, connectionId, S3_CONNECTION_TYPES);
  const sdk = await loadDriver("@aws-sdk/client-s3", () => import("@aws-sdk/client-s3"));
  const checkout = await pool.checkout(connection, async () => {
    const opened = new sdk.S3Client(s3ClientConfig(connection));
    return { client: opened, reuse: stateless, close: () => opened.destroy() };
  });
  context.onEnd(checkout.release);
  const { client } = checkout.item;
  // Each request in flight listens to the signal, and Node warns from the eleventh.
  setMaxListeners(0, context.signal);
  const options = { abortSignal: context.signal };

  const explain =
    (place: { Bucket: string; Key: string }) =>
    (cause: unknown): never => {
      context.signal.throwIfAborted();
      if (!(cause instanceof sdk.S3ServiceException)) throw unreachable(connection, cause);
      const status = cause.$metadata.httpStatusCode;
      const code = status === 404 ? "NOT_FOUND" : status === 403 ? "FORBIDDEN" : "UNAVAILABLE";
      // The answer to HEAD has no body to take a message from.
      const reason = cause.message.startsWith("Unknown") ? "" : ` (${cause.name}: ${cause.message})`;
      const advice = status === 403 ? " Check the keys. Without s3:ListBucket, a missing object also gives 403." : "";
      const message = `S3 answered ${status} for s3://${place.Bucket}/${place.Key}${reason}.${advice}`;
      throw new DagwireError(code, message, { cause });
    };

  async function* list(prefix: S3Location): AsyncIterable<S3Object> {
    const place = parseLocation(prefix, false);
    let token: string | undefined;
    do {
      // XML cannot carry every character that a key may have.
      const request = {
        Bucket: place.Bucket,
        Prefix: place.Key,
        EncodingType: "url",
        ContinuationToken: token,
      } as const;
      const page = await client.send(new sdk.ListObjectsV2Command(request), options).catch(explain(place));
      for (const { Key = "", Size, LastModified, ETag } of page.Contents ?? []) {
        const key = page.EncodingType ? decodeURIComponent(Key.replaceAll("+", " ")) : Key;
        yield objectOf(place.Bucket, key, Size, LastModified, ETag);
      }
      token = page.NextContinuationToken;
    } while (token);
  }

  async function stream(location: S3Location): Promise<Readable> {
    const place = parseLocation(location);
    const body = (await client.send(new sdk.GetObjectCommand(place), options).catch(explain(place))).Body as Readable;
    // A body that is left unread would hold its socket.
    context.onEnd(() => body.destroy());
    return body;
  }

  return {
    client,
    list,
    stream,
    async read(location) {
      const bytes = await buffer(await stream(location));
      if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
      const { Bucket, Key } = parseLocation(location);
      throw new DagwireError("INVALID_VALUE", `s3://${Bucket}/${Key} is not UTF-8 text. Read its bytes with stream.`);
    },
    async head(location) {
      const place = parseLocation(location);
      const found = await client
        .send(new sdk.HeadObjectCommand(place), options)
        .catch((error) => (error instanceof sdk.NotFound ? undefined : explain(place)(error)));
      return found && objectOf(place.Bucket, place.Key, found.ContentLength, found.LastModified, found.ETag);
    },
    async *match(pattern) {
      const { Bucket, Key } = parseLocation(pattern);
      const fits = wildcardMatcher(Key);
      for await (const object of list({ bucket: Bucket, key: literalPrefix(Key) })) if (fits(object.key)) yield object;
    },
    async write(location, Body, { contentType } = {}) {
      const place = parseLocation(location);
      const command = new sdk.PutObjectCommand({
        ...place,
        Body,
        ContentLength: Buffer.byteLength(Body),
        ContentType: contentType,
      });
      await client.send(command, options).catch(explain(place));
    },
    async delete(location) {
      const place = parseLocation(location);
      await client.send(new sdk.DeleteObjectCommand(place), options).catch(explain(place));
    },
  };
}

import * as v from "valibot";
import type { DagwireError } from "../../../sdk/contract/index.js";
import type { S3KeyOptions, S3Object } from "../../../sdk/operators/services/storage.js";
import { executor } from "../executor.js";
import { type S3Hook, type S3Location, s3Hook } from "../hooks/s3.js";

const Args = v.strictObject({
  keys: v.pipe(v.array(v.string()), v.minLength(1, "must name at least one key")),
  bucket: v.optional(v.string()),
  wildcard: v.optional(v.boolean()),
  connection: v.optional(v.string()),
});

/** HEAD answers a misspelt bucket as it does a missing key, and the sensor would wait for it in vain. */
async function requireBucket(s3: S3Hook, location: S3Location): Promise<void> {
  try {
    for await (const _ of s3.list(location)) return;
  } catch (error) {
    if ((error as DagwireError).code === "NOT_FOUND") throw error;
  }
}

export const s3Key = executor(Args, async (args, task) => {
  const check = task.code?.check as S3KeyOptions["check"];
  const bucket = await task.render("bucket", args.bucket);
  const keys = await task.render("keys", args.keys);
  task.beforeActing?.();
  const s3 = await s3Hook(task.context, args.connection);

  async function find(key: string): Promise<S3Object[]> {
    const location = bucket === undefined || /^s3[an]?:\/\//i.test(key) ? key : { bucket, key };
    if (!args.wildcard) {
      const object = await s3.head(location);
      if (!object) await requireBucket(s3, location);
      return object ? [object] : [];
    }
    const objects: S3Object[] = [];
    for await (const object of s3.match(location)) {
      objects.push(object);
      if (!check) break;
    }
    return objects;
  }

  const found: S3Object[] = [];
  for (const key of keys) {
    const objects = await find(key);
    const [first] = objects;
    if (!first || (check && !(await check(objects)))) {
      task.context.log(first ? `${key} does not pass the check yet.` : `${key} is not there yet.`);
      return false;
    }
    task.context.log(`Found s3://${first.bucket}/${first.key}`);
    found.push(first);
  }
  return found;
});

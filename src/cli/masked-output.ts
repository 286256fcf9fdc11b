// For commands that run tasks in their own process, where what a task prints passes through no worker.
import { StringDecoder } from "node:string_decoder";
import { Masker } from "../../sdk/contract/masker.js";
import { secretsInEnvironment } from "../../sdk/worker/secrets.js";
import { credentialsIn, DEFAULT_DATA } from "../server/data-folder.js";

export interface MaskedOutput {
  /** Masks this secret from now on. */
  add(secret: string): void;
  /** Writes what was held back as a secret's possible start, and gives the standard output back for a JSON report. */
  release(): void;
  /** A copy of a value with the secrets masked in its texts. */
  hide<Value>(value: Value): Value;
}

/** Masks secrets in the standard output and error. With `toError`, the first goes to the second until `release`. */
export async function maskOutput(toError = false): Promise<MaskedOutput> {
  const { stdout, stderr } = process;
  const [writeOut, writeError] = [stdout.write.bind(stdout), stderr.write.bind(stderr)];
  const outlets = [
    { stream: stdout, write: toError ? writeError : writeOut, masker: new Masker() },
    { stream: stderr, write: writeError, masker: new Masker() },
  ] as const;
  const add = (secret: string): void => {
    for (const { masker } of outlets) masker.add(secret);
  };
  [...secretsInEnvironment(process.env), ...(await credentialsIn(DEFAULT_DATA))].forEach(add);

  for (const { stream, write, masker } of outlets) {
    const decoder = new StringDecoder();
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      const [encoding] = rest.filter((item) => typeof item === "string") as BufferEncoding[];
      const text = decoder.write(typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
      return write(masker.push(text, false), rest.find((item) => typeof item === "function") as () => void);
    };
  }
  return {
    add,
    release() {
      for (const { write, masker } of outlets) write(masker.push("", true));
      stdout.write = writeOut;
    },
    hide: (value) => JSON.parse(outlets[0].masker.maskJson(JSON.stringify(value))),
  };
}

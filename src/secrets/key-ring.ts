import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { DagwireError } from "../../sdk/contract/index.js";

const CIPHER = "aes-256-gcm";
const IV_BYTES = 12;
const TAG_BYTES = 16;
const MIN_KEY_LENGTH = 32;

interface Key {
  /** Starts every text sealed with this key. */
  prefix: string;
  bytes: Buffer;
  digestBytes: Buffer;
}

function deriveKey(text: string): Key {
  const derive = (purpose: string, length: number): Buffer =>
    Buffer.from(hkdfSync("sha256", text, "dagwire", purpose, length));
  return {
    prefix: `${derive("id", 6).toString("hex")}.`,
    bytes: derive("seal", 32),
    digestBytes: derive("digest", 32),
  };
}

/** What people call the key of a prefix. It gives nothing of the key away. */
export function keyIdOf(prefix: string): string {
  return prefix.slice(0, -1);
}

/** The first key seals, and any of them opens. `owner` names a text's row, and it opens for no other. */
export class KeyRing {
  readonly #keys: [Key, ...Key[]];
  /** Where the keys came from, for messages. */
  readonly source: string;
  /** Those of the keys that were declared lost. What they sealed stays as it is, in case they turn up. */
  readonly lostPrefixes: string[];

  constructor(list: string, source: string, lostIds = "") {
    const texts = list.split(/[\s,]+/).filter(Boolean);
    const [first, ...older] = texts.map(deriveKey);
    if (!first || texts.some((text) => text.length < MIN_KEY_LENGTH)) {
      throw new DagwireError(
        "STARTUP_FAILED",
        `Each key in ${source} must have at least ${MIN_KEY_LENGTH} characters and no spaces. ` +
          "Make one with: openssl rand -base64 32",
      );
    }
    this.#keys = [first, ...older];
    this.source = source;
    const declared = lostIds
      .split(/[\s,]+/)
      .filter(Boolean)
      .map((id) => `${id}.`);
    this.lostPrefixes = declared.filter((prefix) => !this.hasKeyOf(prefix));
  }

  /** What the texts that the first key sealed start with. */
  get currentPrefix(): string {
    return this.#keys[0].prefix;
  }

  get prefixes(): string[] {
    return this.#keys.map(({ prefix }) => prefix);
  }

  hasKeyOf(sealed: string): boolean {
    return this.#keys.some(({ prefix }) => sealed.startsWith(prefix));
  }

  /** A SHA-256 hash in hex under the first key, so that nobody without the key can test a guess against it. */
  digest(content: string | Uint8Array): string {
    return createHmac("sha256", this.#keys[0].digestBytes).update(content).digest("hex");
  }

  seal(value: unknown, owner: string): string {
    const [key] = this.#keys;
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, key.bytes, iv).setAAD(Buffer.from(owner));
    const body = [cipher.update(JSON.stringify(value), "utf8"), cipher.final()];
    return key.prefix + Buffer.concat([iv, cipher.getAuthTag(), ...body]).toString("base64");
  }

  /** Undefined when the text's key is lost or the text is damaged. */
  tryOpen<T>(sealed: string, owner: string): T | undefined {
    try {
      return this.open(sealed, owner);
    } catch {
      return undefined;
    }
  }

  open<T>(sealed: string, owner: string): T {
    const key = this.#keys.find(({ prefix }) => sealed.startsWith(prefix));
    if (!key) {
      throw new DagwireError(
        "CONFLICT",
        `The ${owner} was encrypted with a key that is not in ${this.source}. Add that key and restart, or set it again.`,
      );
    }
    try {
      const bytes = Buffer.from(sealed.slice(key.prefix.length), "base64");
      const decipher = createDecipheriv(CIPHER, key.bytes, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
      return JSON.parse(
        Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString(),
      );
    } catch {
      throw new DagwireError("CONFLICT", `The stored ${owner} is damaged and cannot be decrypted. Set it again.`);
    }
  }
}

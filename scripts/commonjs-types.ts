import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

interface Export {
  types?: { require: string };
  default: string;
}

/** Writes the declarations that the package in the working folder offers to `require`. */
export function declareForCommonJs(): void {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const { types, default: module } of Object.values<Export>(exports)) {
    if (!types) continue;
    const why = 'Node can require an ES module, but TypeScript under `"module": "node16"` does not know that.';
    writeFileSync(types.require, `// @ts-ignore ${why}\nexport * from "./${basename(module)}";\n`);
  }
}

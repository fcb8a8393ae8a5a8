import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { root } from "../../scripts/shell.mjs";
import { RECOGNISED, useValuesOf } from "../support/realms.mjs";

test("values from a vm context are recognised", async () => {
  const realm = runInNewContext("globalThis", { Blob, File, URL });
  assert.deepEqual(await useValuesOf(realm), RECOGNISED);
});

test("no source file asks instanceof of a class that users' values may have", () => {
  const pattern = /instanceof (Uint8Array|ArrayBuffer|Blob|File|Date|Map|URL)\b/;
  const files = readdirSync(join(root, "js"), { recursive: true });
  const offenders = files
    .filter((file) => file.endsWith(".ts") && !file.includes("generated"))
    .filter((file) => pattern.test(readFileSync(join(root, "js", file), "utf8")));
  assert.deepEqual(offenders, [], "use isA from js/base/realms.ts");
});

// The unpacker's LZMA decoder, against the encoder that the build uses.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { BUILDS } from "../../scripts/build-wasm.mjs";
import { pack } from "../../scripts/embed.mjs";
import { root } from "../../scripts/shell.mjs";
import { count, tempFolder } from "../support/kit.mjs";

const outfile = join(tempFolder(), "unpack.mjs");
const entryPoints = [join(root, "js/core/unpack.ts")];
await build({ entryPoints, bundle: true, format: "esm", outfile });
const { unpack } = await import(pathToFileURL(outfile));

async function generatedText(name) {
  return (await import(`../../js/core/generated/${name}.js`)).default;
}

for (const { name } of BUILDS.filter(({ glueFrom }) => glueFrom)) {
  test(`the ${name} build unpacks to its plain form`, async () => {
    const plain = Buffer.from(await generatedText(`${name}-wasm-plain`), "base64");
    assert.ok(plain.equals(unpack(await generatedText(`${name}-wasm`))));
  });
}

const noise = createHash("shake256", { outputLength: 70_000 }).digest();
const SAMPLES = {
  "one byte": Buffer.of(7),
  "a long run": Buffer.alloc(100_000, 1),
  "counting numbers": Buffer.from(count(20_000).buffer),
  "noise that repeats from afar": Buffer.concat([noise, noise]),
};

for (const [name, bytes] of Object.entries(SAMPLES)) {
  test(`the unpacker restores ${name}`, () => {
    assert.ok(bytes.equals(unpack(pack(bytes))));
  });
}

test("the unpacker traps on a stream that is cut short or has other settings", () => {
  const packed = Buffer.from(pack(noise), "base64");
  const otherSettings = Buffer.concat([Buffer.of(0), packed.subarray(1)]);
  for (const stream of [packed.subarray(0, 1000), otherSettings]) {
    assert.throws(() => unpack(stream.toString("base64")), WebAssembly.RuntimeError);
  }
});

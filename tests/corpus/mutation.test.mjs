// Damages every store of the corpus, and so reaches each parser and decoder through the built wasm.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { decodeText, encodeJson, filesIn, isChunk } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";
import { corpus } from "./corpus.mjs";

const ROUNDS = Number(process.env.MUTATIONS ?? 16);
const TOKENS = [
  "0",
  "-1",
  "1",
  "3",
  "255",
  "65536",
  "4294967296",
  "1e30",
  "0.5",
  "null",
  "true",
  "[]",
  "{}",
  '""',
  '"<f2"',
  '"string"',
  "NaN",
];
zarr.configure({ workers: 0, limits: { maxChunkBytes: "16MB", maxElementBytes: "64KB" } });

function damageBytes(random, original) {
  const bytes = Uint8Array.from(original);
  // Headers and indexes lie at the ends.
  const place = () =>
    random.pick([random.int(0, 31), bytes.length - random.int(1, 40), random.int(0, bytes.length)]);
  if (random.chance(0.15)) return bytes.subarray(0, Math.max(place(), 0));
  if (random.chance(0.05))
    return Uint8Array.from([...bytes, ...bytes.subarray(0, random.int(1, 20))]);
  for (let count = random.int(1, 3); count > 0; count--) {
    const at = Math.max(place(), 0);
    if (random.chance(0.5)) bytes[at] ^= 1 << random.int(0, 7);
    else
      bytes.fill(
        random.pick([0, 0x7f, 0x80, 0xff, random.int(0, 255)]),
        at,
        at + random.pick([1, 2, 4, 8]),
      );
  }
  return bytes;
}

function damageJson(random, bytes) {
  const text = decodeText(bytes);
  const { index, 0: old } = random.pick([
    ...text.matchAll(/(?<=[:[,]\s*)("[^"]*"(?!\s*:)|-?[\d.]+|\[[^[\]]*\])/g),
  ]);
  return encodeJson(text.slice(0, index) + random.pick(TOKENS) + text.slice(index + old.length));
}

async function read(store) {
  const array = await zarr.openArray(store);
  const corner = array.shape.map(() => zarr.slice(40));
  const thin = array.shape.map(() => zarr.slice(1, 9, 3));
  const results = [
    await array.get(corner, { raw: array.dtype.size !== null }),
    await array.get(thin),
  ];
  return results.map((result) => result.data ?? result);
}

test("damaged stores give a result or a ZarrError, never a trap, and the next read works", async () => {
  const outcomes = { read: 0, refused: 0 };
  for (const script of ["make_corpus.py", "make_combinations.py"]) {
    const { folder, cases } = await corpus(script);
    for (const [seed, { name }] of cases.filter(({ error }) => !error).entries()) {
      const path = join(folder, `${name}.zarr`);
      const intact = new Map(
        filesIn(path).map((file) => [`/${file}`, readFileSync(join(path, file))]),
      );
      const random = seeded(seed);
      const expected = await read(intact);
      const chunks = [...intact.keys()].filter(isChunk);
      const document = intact.has("/zarr.json") ? "/zarr.json" : "/.zarray";
      for (let round = 0; round < ROUNDS; round++) {
        const key = chunks.length > 0 && round % 3 ? random.pick(chunks.slice(0, 2)) : document;
        const damage = key === document && random.chance(0.9) ? damageJson : damageBytes;
        await read(new Map(intact).set(key, damage(random, intact.get(key)))).then(
          () => outcomes.read++,
          (error) => {
            const where = `${name}, round ${round}, ${key}: ${error.message}`;
            assert.ok(
              error instanceof zarr.ZarrError && !error.message.includes("core stopped"),
              where,
            );
            outcomes.refused++;
          },
        );
      }
      assert.deepEqual(await read(intact), expected, name);
    }
  }
  assert.ok(
    outcomes.read > 20 * ROUNDS && outcomes.refused > 100 * ROUNDS,
    JSON.stringify(outcomes),
  );
});

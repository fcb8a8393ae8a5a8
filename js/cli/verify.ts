import {
  ChunkCache,
  open,
  type Selection,
  type Store,
  slice,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
} from "../index.js";
import type { Command } from "./command.js";
import { counted, oneLine } from "./text.js";

const LANES = 4;
const LANE_BYTES = 64 << 20;

/** The keys below a path, relative to it, or undefined if the store cannot list. */
async function keysBelow(
  store: Store,
  path: string,
  shallow = false,
): Promise<string[] | undefined> {
  const [prefix, keys] = [path.replace(/\/?$/, "/"), [] as string[]];
  try {
    for await (const key of (await store.list?.(prefix, { shallow })) ?? [])
      keys.push(key.slice(prefix.length));
    return store.list && keys;
  } catch (error) {
    if (error instanceof ZarrError && error.code === "UNSUPPORTED") return undefined;
    throw error;
  }
}

/** A region for each stored object; or, where they cannot be listed, for each that there could be. */
async function objectsOf(array: ZarrArray): Promise<Selection[]> {
  const [{ shape }, lengths] = [array, array.shards ?? array.chunks];
  const isRegular =
    (array.metadata.chunk_grid as { name?: string } | undefined)?.name !== "rectilinear";
  const keys = isRegular ? await keysBelow(array.store, array.path) : undefined;
  if (!keys) return array.partition(2 ** 22);
  return keys.flatMap((key) => {
    const position = /^(c|\d+)([./]\d+)*$/.test(key)
      ? (key.match(/\d+/g) ?? []).map(Number)
      : undefined;
    if (!position || (shape.length > 0 && position.length !== shape.length)) return [];
    const starts = lengths.map((length, axis) => length * position[axis]);
    return starts.every((start, axis) => start < shape[axis])
      ? [starts.map((start, axis) => slice(start, start + lengths[axis]))]
      : [];
  });
}

class Verification {
  arrays = 0;
  objects = 0;
  damaged = 0;

  #report(error: unknown): void {
    if (!(error instanceof ZarrError)) throw error;
    this.damaged++;
    console.log(oneLine(`${error.code}: ${error.message}`));
  }

  async #array(opened: ZarrArray): Promise<void> {
    const bytes = opened.chunks.reduce((all, length) => all * length, opened.dtype.size ?? 8);
    // A read through a cache decodes the whole chunk, also what lies beyond the array's edge.
    const array = (await open(opened.store, {
      path: opened.path,
      cache: new ChunkCache({ maxBytes: bytes }),
    })) as ZarrArray;
    const objects = (await objectsOf(array)).values();
    const lane = async (): Promise<void> => {
      for (const region of objects) {
        this.objects++;
        try {
          for await (const _ of array.view(region).blocks());
        } catch (error) {
          this.#report(error);
        }
      }
    };
    this.arrays++;
    await Promise.all(Array.from({ length: bytes > LANE_BYTES ? 1 : LANES }, lane));
  }

  /** Members are found by listing where that works, so that each one's own metadata is checked. */
  async visit(node: ZarrArray | ZarrGroup): Promise<void> {
    if (node.kind === "array") return this.#array(node);
    const listed = await keysBelow(node.store, node.path, true);
    const known = await node.members().catch((error) => (listed ? [] : Promise.reject(error)));
    const folders = listed?.flatMap((key) => (key.includes("/") ? key.split("/")[0] : [])) ?? [];
    for (const name of [...new Set([...known.map((member) => member.name), ...folders])].sort()) {
      try {
        await this.visit(await node.open(name, { consolidated: !listed }));
      } catch (error) {
        if (
          (error as ZarrError).code !== "NOT_FOUND" ||
          known.some((member) => member.name === name)
        )
          this.#report(error);
      }
    }
  }
}

export const verify: Command = {
  summary: "Decode every stored chunk, and list the damaged ones",
  operands: ["SOURCE"],
  options: {},
  async run([source]) {
    const check = new Verification();
    await check.visit(await open(source));
    console.log(
      `checked ${counted(check.objects, "object")} in ${counted(check.arrays, "array")}: ${check.damaged || "none"} damaged`,
    );
    return check.damaged > 0 ? 1 : 0;
  },
};

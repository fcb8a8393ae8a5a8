// `zarr-wasm verify` decodes every stored chunk of a hierarchy, and reports those that fail.
import {
  ChunkCache,
  open,
  type Selection,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
} from "../api/index.js";
import { formatCount } from "../format/quantities.js";
import { pathBelow } from "../sources/members.js";
import { HEADER_OPTIONS, openSource } from "./access.js";
import { type Command, EXIT } from "./command.js";
import { listFolders, listKeysBelow, openIfNode } from "./reading/members.js";
import { sortKeys } from "./stored-keys.js";
import { escapeControls } from "./text.js";

const CONCURRENT_READS = 4;
/** Chunks that are larger than this are read one at a time. */
const LARGE_CHUNK_BYTES = 64 << 20;
/** The size that is assumed for an element whose length varies. */
const ASSUMED_ELEMENT_BYTES = 8;
/** The most regions into which an array is divided if its objects cannot be listed. */
const MAX_REGIONS = 2 ** 22;

/** Prints something that is worth knowing, and is no damage. */
function note(text: string): void {
  console.log(escapeControls(`note: ${text}`));
}

/** Walks a hierarchy, prints each fault that it finds, and counts what it has checked. */
class Verifier {
  arrayCount = 0;
  objectCount = 0;
  damagedCount = 0;
  /** How many of the damaged things are nodes that do not open. */
  #unopenedCount = 0;

  checkNode(node: ZarrArray | ZarrGroup): Promise<void> {
    return node.kind === "array" ? this.#checkArray(node) : this.#checkGroup(node);
  }

  /** Members are found by listing where that works, so that each one's own metadata is checked. */
  async #checkGroup(group: ZarrGroup): Promise<void> {
    const folders = await listFolders(group, "");
    const canList = folders !== undefined;
    let memberNames = new Set<string>();
    let membersError: ZarrError | undefined;
    try {
      memberNames = new Set((await group.members()).map((member) => member.name));
    } catch (error) {
      if (!canList || !(error instanceof ZarrError)) throw error;
      membersError = error;
    }
    const unopenedBefore = this.#unopenedCount;
    for (const name of [...new Set([...memberNames, ...(folders ?? [])])].sort()) {
      if (memberNames.has(name)) await this.#checkMember(group, name, { consolidated: !canList });
      else await this.#checkFolder(group, name);
    }
    // A member that does not open explains the error. Otherwise the fault is the group's own, as
    // with damaged consolidated metadata.
    if (membersError && this.#unopenedCount === unopenedBefore) {
      const message = `the members of ${group.path} cannot be read: ${membersError.message}`;
      this.#reportDamage(new ZarrError(membersError.code, message));
    }
  }

  /** Checks a node that the group says it has, so its absence is damage too. */
  async #checkMember(
    group: ZarrGroup,
    name: string,
    options: { consolidated: boolean },
  ): Promise<void> {
    try {
      await this.checkNode(await group.open(name, options));
    } catch (error) {
      this.#reportUnopened(error);
    }
  }

  /** Checks the node in a folder or, if the folder is no node, all those further down. */
  async #checkFolder(group: ZarrGroup, folder: string): Promise<void> {
    try {
      const node = await openIfNode(group, folder);
      if (node) return await this.checkNode(node);
      const innerFolders = (await listFolders(group, folder)) ?? [];
      for (const inner of innerFolders.sort()) await this.#checkFolder(group, inner);
    } catch (error) {
      this.#reportUnopened(error);
    }
  }

  /** A region for each stored object or, if they cannot be listed, for each that there could be. */
  async #objectRegions(array: ZarrArray): Promise<Selection[]> {
    const keys = await listKeysBelow(array.store, array.path, { followLinks: true });
    if (!keys) return array.partition(MAX_REGIONS);
    const { regions, misnamed, outside, foreign } = sortKeys(array, keys);
    const placeOf = (key: string): string => {
      const path = pathBelow(array.path, key);
      return array.store.locate?.(path) ?? path;
    };
    for (const key of misnamed) {
      const why =
        "is named like a chunk, but not as the array's metadata says, so it is never read";
      this.#reportDamage(new ZarrError("INVALID_METADATA", `${placeOf(key)} ${why}`));
    }
    for (const key of outside) note(`${placeOf(key)} lies beyond the array's shape`);
    for (const key of foreign) note(`${placeOf(key)} is not a chunk`);
    return regions ?? array.partition(MAX_REGIONS);
  }

  async #checkArray({ store, path, chunks, dtype }: ZarrArray): Promise<void> {
    const elementBytes = dtype.size ?? ASSUMED_ELEMENT_BYTES;
    const chunkBytes = chunks.reduce((bytes, length) => bytes * length, elementBytes);
    // A read through a cache decodes the whole chunk, also what lies beyond the array's edge.
    const cache = new ChunkCache({ maxBytes: chunkBytes });
    const array = (await open(store, { path, cache })) as ZarrArray;
    const regions = await this.#objectRegions(array);
    this.arrayCount++;

    // The readers share one iterator, so each region goes to one of them.
    const remainingRegions = regions.values();
    const checkRemaining = async (): Promise<void> => {
      for (const region of remainingRegions) await this.#checkRegion(array, region);
    };
    const readerCount = chunkBytes > LARGE_CHUNK_BYTES ? 1 : CONCURRENT_READS;
    await Promise.all(Array.from({ length: readerCount }, checkRemaining));
  }

  async #checkRegion(array: ZarrArray, region: Selection): Promise<void> {
    this.objectCount++;
    try {
      for await (const _block of array.view(region).blocks()) {
        // Decoding the block is the whole check.
      }
    } catch (error) {
      this.#reportDamage(error);
    }
  }

  #reportUnopened(error: unknown): void {
    this.#unopenedCount++;
    this.#reportDamage(error);
  }

  #reportDamage(error: unknown): void {
    if (!(error instanceof ZarrError)) throw error;
    this.damagedCount++;
    console.log(escapeControls(`${error.code}: ${error.message}`));
  }
}

/** The `verify` command. It fails if anything is damaged. */
export const verify: Command = {
  summary: "Decode every stored chunk, and list the damaged ones",
  operands: ["SOURCE"],
  options: HEADER_OPTIONS,
  async run([source], options, lists) {
    // A reader such as `head` may end the process early, and half a check is no success.
    process.exitCode = EXIT.failure;
    const verifier = new Verifier();
    await verifier.checkNode(await open(await openSource(source, options, lists)));
    const objects = formatCount(verifier.objectCount, "object");
    const arrays = formatCount(verifier.arrayCount, "array");
    console.log(`checked ${objects} in ${arrays}: ${verifier.damagedCount || "none"} damaged`);
    return verifier.damagedCount > 0 ? EXIT.failure : EXIT.success;
  },
};

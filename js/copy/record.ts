// The file that marks a target as unfinished. docs/formats.md describes it.
import { ZarrError } from "../base/errors.js";
import { decodeUtf8Lossy, encodeUtf8 } from "../base/text.js";
import { COPY_RECORD } from "../ops/hierarchy/make-way.js";
import type { Location } from "../storage/location.js";
import type { Transaction } from "../storage/transaction.js";
import { type Blueprint, nodesOf } from "./blueprint.js";
import { digest } from "./digest.js";

const VERSION = 1;

export interface CopyRecord {
  version: number;
  /** Names the copy's intermediate arrays. */
  id: string;
  /** A digest of what is read and what is written. */
  job: string;
  /** A digest of where the source is, if its stores say. */
  source: string | null;
  /** The members that the copy makes in the target. */
  members: string[];
}

export function recordOf(blueprint: Blueprint, id: string): CopyRecord {
  const nodes = nodesOf(blueprint);
  const sources = blueprint.arrays.flatMap(({ source }) => source.sources.map(({ node }) => node));
  const parts = [
    ...nodes.map(({ path, metadata }) => digest(path, ...metadata.files.map(({ bytes }) => bytes))),
    ...blueprint.arrays.map(({ source }) => digest(source.view.words)),
    ...sources.map(({ metadata }) => digest(metadata.layoutJson)),
  ];
  const addresses = sources.map(({ location }) => location.store.locate?.(location.prefix));
  return {
    version: VERSION,
    id,
    job: digest(parts.join()),
    source: addresses.includes(undefined) ? null : digest(addresses.join()),
    members: nodes.map(({ path }) => path).filter((path) => path !== "" && !path.includes("/")),
  };
}

export function isSameJob(a: CopyRecord, b: CopyRecord): boolean {
  const mayBeSameSource = a.source === b.source || a.source === null || b.source === null;
  return a.job === b.job && mayBeSameSource;
}

/** Undefined if the bytes are not a record of this version. */
function parseRecord(bytes: Uint8Array): CopyRecord | undefined {
  try {
    const record: CopyRecord = JSON.parse(decodeUtf8Lossy(bytes));
    // The id becomes part of a path.
    const isValid = record.version === VERSION && /^\w+$/.test(record.id);
    return isValid && Array.isArray(record.members) ? record : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if no copy is under way there. */
export async function readRecord(
  location: Location,
  signal?: AbortSignal,
): Promise<CopyRecord | undefined> {
  const stored = await location.get(COPY_RECORD, { signal, fresh: true });
  if (!stored || stored.bytes.length === 0) return undefined;
  const record = parseRecord(stored.bytes);
  if (record) return record;
  throw new ZarrError(
    "UNSUPPORTED",
    `${location.label(COPY_RECORD)} is damaged or from a newer zarr-wasm; delete the folder`,
  );
}

export function writeRecord(
  location: Location,
  record: CopyRecord,
  { transaction, signal }: { transaction: Transaction; signal?: AbortSignal },
): Promise<void> {
  return transaction.set(location, COPY_RECORD, encodeUtf8(JSON.stringify(record)), { signal });
}

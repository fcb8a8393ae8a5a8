// The file that marks a target as unfinished. docs/formats.md describes it.
import { encodeUtf8 } from "../base/text.js";
import { storedArraysOf } from "../ops/computation.js";
import { COPY_RECORD, type CopiedKeys, readCopyRecord } from "../ops/hierarchy/marks.js";
import type { Location } from "../storage/location.js";
import type { StoredNode } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import { asReleased, type Blueprint, nodesOf } from "./blueprint.js";
import { computationDigests, digest } from "./digest.js";

const VERSION = 1;

export interface CopyRecord extends CopiedKeys {
  version: number;
  /** Names the copy's intermediate arrays. */
  id: string;
  /** A digest of what is read and what is written. */
  job: string;
  /** A digest of where the source is, if its stores say. */
  source: string | null;
  /** What version 0.1.0 recorded for the same call, if that differs. */
  released?: Job;
  /** Set once a job has kept its marks, and perhaps intermediate arrays, beside this record. */
  hasJobFolder?: boolean;
}

type Job = Pick<CopyRecord, "job" | "source">;

function sourcesOf({ arrays }: Blueprint): StoredNode[] {
  return arrays.flatMap(({ source, derivation }) =>
    derivation ? [] : storedArraysOf(source.sources),
  );
}

function jobOf(blueprint: Blueprint): Job {
  const nodes = nodesOf(blueprint);
  const sources = sourcesOf(blueprint);
  const parts = [
    ...nodes.map(({ path, metadata }) => digest(path, ...metadata.files.map(({ bytes }) => bytes))),
    ...blueprint.arrays.map(({ source }) => digest(source.view.words)),
    ...blueprint.arrays.flatMap(({ source }) => computationDigests(source)),
    ...sources.map(({ metadata }) => digest(metadata.layoutJson)),
    // This keeps what version 0.1.0 wrote of such an array from being resumed.
    ...blueprint.arrays.filter((array) => array.hasCorrectedElements).map(({ path }) => path),
  ];
  const addresses = sources.map(({ location }) => location.store.locate?.(location.prefix));
  return {
    job: digest(parts.join()),
    source: addresses.includes(undefined) ? null : digest(addresses.join()),
  };
}

export function recordOf(blueprint: Blueprint, id: string): CopyRecord {
  const own = jobOf(blueprint);
  const released = jobOf(asReleased(blueprint));
  const topNames = nodesOf(blueprint).map(({ path }) => path.split("/")[0]);
  return {
    version: VERSION,
    id,
    ...own,
    members: [...new Set(topNames)].filter((name) => name !== ""),
    files: blueprint.sideFiles?.keys,
    released: released.job === own.job ? undefined : released,
  };
}

/** Whether a stored record is that of the wanted copy. */
export function isSameJob(stored: CopyRecord, wanted: CopyRecord): boolean {
  const matches = ({ job, source }: Job): boolean =>
    stored.job === job && (stored.source === source || stored.source === null || source === null);
  return matches(wanted) || (wanted.released !== undefined && matches(wanted.released));
}

/** Undefined if no copy is under way there. */
export function readRecord(
  location: Location,
  signal?: AbortSignal,
): Promise<CopyRecord | undefined> {
  return readCopyRecord(location, signal);
}

export function writeRecord(
  location: Location,
  record: CopyRecord,
  { transaction, signal }: { transaction: Transaction; signal?: AbortSignal },
): Promise<void> {
  return transaction.set(location, COPY_RECORD, encodeUtf8(JSON.stringify(record)), { signal });
}

// A folder of any store as a zip. Entries are stored, not deflated: chunks are compressed already,
// and shards can then be read by range.

import { makeZip } from "client-zip";
import { type Progress, progressCounter } from "../../base/concurrent.js";
import { ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import { giveTurn, isTurnOver } from "../../base/turns.js";
import { loadFullBuild } from "../../core/builds.js";
import type { Location } from "../../storage/location.js";
import type { VersionedBytes } from "../../stores/store.js";
import { snapshotMetadata } from "./export-snapshot.js";
import { possibleKeys } from "./keys.js";
import { KEEP_MARK } from "./marks.js";

const KEYS_READ_AHEAD = 6;

async function keysToExport(location: Location, signal?: AbortSignal): Promise<string[]> {
  const listed = await location.list({ signal });
  if (listed) return listed.filter((key) => !key.endsWith(KEEP_MARK));
  await loadFullBuild();
  return possibleKeys(location, { signal });
}

export async function zipFolder(
  location: Location,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: (progress: Progress) => void },
): Promise<ReadableStream<Uint8Array>> {
  const snapshot = await snapshotMetadata(location, await keysToExport(location, signal), signal);
  // An append may have added chunks before the metadata was read.
  const others = (await keysToExport(location, signal)).filter((key) => !isMetadataKey(key));
  const keys = [...snapshot.files.keys(), ...others].sort();
  if (keys.length === 0) {
    throw new ZarrError("NOT_FOUND", `there is nothing to export at ${location.label()}`);
  }
  const advance = progressCounter(keys.length, onProgress);
  const startReading = (key: string): Promise<VersionedBytes | undefined> => {
    const bytes = snapshot.files.get(key);
    const reading = bytes ? Promise.resolve({ bytes }) : location.get(key, { signal });
    // Its failure is reported when its turn comes.
    reading.catch(() => {});
    return reading;
  };
  async function* entries(): AsyncIterable<{ name: string; input: Uint8Array }> {
    const ahead = keys.slice(0, KEYS_READ_AHEAD).map(startReading);
    for (const [index, name] of keys.entries()) {
      if (isTurnOver()) await giveTurn(signal);
      const stored = await ahead.shift();
      const nextKey = keys[index + KEYS_READ_AHEAD];
      if (nextKey !== undefined) ahead.push(startReading(nextKey));
      // It is a copy, since whoever reads the stream may transfer what it is given.
      if (stored) yield { name, input: stored.bytes.slice() };
      advance();
    }
    await snapshot.check();
  }
  return makeZip(entries());
}

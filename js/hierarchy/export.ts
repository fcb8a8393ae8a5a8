// A folder of any store as a zip. Entries are stored, not deflated: chunks are compressed already, and
// shards can then be read by range.
import { makeZip } from "client-zip";
import { ZarrError } from "../base/errors.js";
import type { Progress } from "../engine/lanes.js";
import type { Folder, Stored } from "../stores/folder.js";
import { possibleKeys } from "./keys.js";

const READ_AHEAD = 6;

export async function zipFolder(
  folder: Folder,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: (progress: Progress) => void },
): Promise<ReadableStream<Uint8Array>> {
  const keys = ((await folder.list({ signal })) ?? (await possibleKeys(folder, signal))).sort();
  if (keys.length === 0)
    throw new ZarrError("NOT_FOUND", `there is nothing to export at ${folder.label()}`);
  const start = (key: string): Promise<Stored | undefined> => {
    const request = folder.get(key, { signal });
    // Its failure is reported when its turn comes.
    request.catch(() => {});
    return request;
  };
  async function* entries(): AsyncIterable<{ name: string; input: Uint8Array }> {
    const ahead = keys.slice(0, READ_AHEAD).map(start);
    for (const [at, name] of keys.entries()) {
      const stored = await ahead.shift();
      if (at + READ_AHEAD < keys.length) ahead.push(start(keys[at + READ_AHEAD]));
      // A copy, since whoever reads the stream may transfer what it is given.
      if (stored) yield { name, input: stored.bytes.slice() };
      onProgress?.({ done: at + 1, total: keys.length });
    }
  }
  return makeZip(entries());
}

// Recognises folders that hold Zarr data in a form that needs another store.
import { ZarrError } from "../../base/errors.js";
import { decodeUtf8Lossy } from "../../base/text.js";
import { Location } from "../../storage/location.js";
import { fileNamed, type StoredNode } from "../../storage/node.js";

/** The entry point of a repository, and how it starts, in Icechunk's formats 2 and 1. */
const ICECHUNK_FILES = [
  { name: "repo", start: /^ICE\u{1F9CA}CHUNK/u },
  { name: "refs/branch.main/ref.json", start: /^\s*\{\s*"snapshot"/ },
];
const START_BYTES = 32;

async function isIcechunk(folder: Location, signal: AbortSignal | undefined): Promise<boolean> {
  const range = folder.hasRanges ? { offset: 0, length: START_BYTES } : undefined;
  const checks = ICECHUNK_FILES.map(async ({ name, start }) => {
    // This only explains another error, so its own failure is not reported.
    const [stored] = await folder.getRanges(name, [range], { signal }).catch(() => []);
    return start.test(stored ? decodeUtf8Lossy(stored.bytes.subarray(0, START_BYTES)) : "");
  });
  return (await Promise.all(checks)).includes(true);
}

/** For a place with no node: throws if it, or its store, is an Icechunk repository. */
export async function refuseIcechunk(location: Location, signal?: AbortSignal): Promise<void> {
  const root = location.segments.length > 0 ? [new Location(location.store)] : [];
  const folders = [...root, location];
  const answers = await Promise.all(folders.map((folder) => isIcechunk(folder, signal)));
  signal?.throwIfAborted();
  if (!answers.includes(true)) return;
  throw new ZarrError(
    "UNSUPPORTED",
    `${folders[answers.indexOf(true)].label()} is an Icechunk repository, not plain Zarr; open ` +
      "it with the package @earthmover/icechunk, and pass a session's store as the source: " +
      '(await repository.readonlySession({ branch: "main" })).store',
  );
}

/** Throws if the group is the index of Parquet references, whose chunks would all seem absent. */
export function refuseParquetIndex({ location, metadata }: Omit<StoredNode, "options">): void {
  const index = fileNamed(metadata.files, ".zmetadata");
  if (!index || fileNamed(metadata.files, ".zgroup")) return;
  // It stands before the metadata or after it. One among the attributes is followed by more braces.
  const hasRecordSize = /^\s*\{[^{]*"record_size"|"record_size"[^{}]*\}\s*$/;
  if (!hasRecordSize.test(decodeUtf8Lossy(index))) return;
  throw new ZarrError(
    "UNSUPPORTED",
    `${location.label()} holds kerchunk's Parquet references; open it by an address that ends ` +
      "in .parq or .parquet, or with new ReferenceStore(address)",
  );
}

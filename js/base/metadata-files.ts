// The names of the files in which Zarr v3 and v2 keep metadata.

export const METADATA_FILES: readonly string[] = [
  "zarr.json",
  ".zarray",
  ".zgroup",
  ".zattrs",
  ".zmetadata",
];

export function isMetadataKey(key: string): boolean {
  return METADATA_FILES.includes(key.slice(key.lastIndexOf("/") + 1));
}

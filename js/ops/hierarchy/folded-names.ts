// Names that a store may take for one. The disks of macOS and Windows ignore case, and those of
// macOS also how an accented letter is composed. A store is only tested when two names are alike.
import { show, unlessCode, ZarrError } from "../../base/errors.js";
import { METADATA_FILES } from "../../base/metadata-files.js";
import { uniqueName } from "../../base/platform.js";
import { inTransaction, type WriteContext } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import { findNode } from "../../storage/probe.js";
import { catalogueOf } from "./catalogue.js";
import { namesIn, withoutSlash } from "./paths.js";

/** The same for all the names that some store takes for one. */
export function folded(name: string): string {
  return name.normalize("NFD").toUpperCase().toLowerCase().normalize("NFD");
}

/** Stores a key that ends in `name` for a moment, and lets `look` see what became of it. */
function withProbe<T>(
  folder: Location,
  { name, outer, signal }: WriteContext & { name: string },
  look: (start: string) => Promise<T>,
): Promise<T> {
  const start = `.zarr-wasm.${uniqueName()}.`;
  return inTransaction(folder, start, { outer, signal }, async (transaction) => {
    try {
      await transaction.set(folder, start + name, new Uint8Array(1), { signal });
      return await look(start);
    } finally {
      await transaction.removeMarker(folder, start + name);
    }
  });
}

function areOneKeyInStore(
  folder: Location,
  names: string[],
  context: WriteContext,
): Promise<boolean> {
  const [name, other] = names;
  return withProbe(folder, { ...context, name }, async (start) => {
    const found = await folder.get(start + other, { signal: context.signal, fresh: true });
    return found !== undefined;
  });
}

function keepsSpelling(folder: Location, name: string, context: WriteContext): Promise<boolean> {
  return withProbe(folder, { ...context, name }, async (start) => {
    const names = await namesIn(folder, context.signal);
    return names?.includes(start + name) ?? false;
  });
}

function clash(folder: Location, a: string, b: string): string {
  return `the store at ${folder.label()} does not tell ${show(a)} from ${show(b)}`;
}

/** Refuses paths below `location` of which two, or one and a metadata file, would be one. */
export async function checkNamesApart(
  location: Location,
  paths: string[],
  context: WriteContext,
): Promise<void> {
  const reserved = new Map(METADATA_FILES.map((name) => [name, name]));
  const namesByFolder = new Map<string, Map<string, string>>();
  const tested = new Set<string>();
  for (const path of paths.filter((own) => own !== "")) {
    let folder = "";
    for (const name of path.split("/")) {
      const names = namesByFolder.get(folder) ?? new Map(reserved);
      namesByFolder.set(folder, names);
      const twin = names.get(folded(name));
      names.set(folded(name), name);
      if (twin !== undefined && twin !== name && !tested.has(`${twin}/${name}`)) {
        tested.add(`${twin}/${name}`);
        if (await areOneKeyInStore(location, [twin, name], context)) {
          const why = clash(location, folder + twin, folder + name);
          throw new ZarrError("INVALID_VALUE", `${why}; rename one of them`);
        }
      }
      folder += `${name}/`;
    }
  }
}

/** The name under which the store has what `name` finds in a folder, if that is another. */
async function otherSpelling(
  folder: Location,
  name: string,
  context: WriteContext,
): Promise<string | undefined> {
  const { signal } = context;
  const isTwin = (other: string): boolean => folded(other) === folded(name);
  // The right to write to a node need not include that to list the folder above it.
  const names = await unlessCode(namesIn(folder, signal), "STORE_FAILED");
  const listed = names?.map(withoutSlash).filter(isTwin);
  if (listed?.length === 0) return undefined;
  // Consolidated metadata has the names as they were given, whatever the store makes of them.
  const finding = findNode(folder, { kind: "group", signal, fresh: true });
  const group = await unlessCode(finding, "INVALID_METADATA", "UNSUPPORTED");
  const catalogued = group && catalogueOf(group)?.memberNames().filter(isTwin);
  const twins = catalogued?.length ? catalogued : listed;
  if (!twins?.length || twins.includes(name)) return undefined;
  if (!(await areOneKeyInStore(folder, [twins[0], name], context))) return undefined;
  // A store that changes the names that it is given lists this very node under another.
  if (twins === listed && !(await keepsSpelling(folder, name, context))) return undefined;
  return twins[0];
}

/** Says so if the path, within its store, only leads to a node because the store folds names. */
export async function storedUnderOtherName(
  location: Location,
  context: WriteContext,
): Promise<string | undefined> {
  // Listing a plain Map takes time, and it is known to keep all keys apart.
  if (location.store.constructor === Map) return undefined;
  for (const [depth, folder] of location.ancestors().entries()) {
    const name = location.segments[depth];
    const other = await otherSpelling(folder, name, context);
    if (other !== undefined) return `${clash(folder, name, other)}, which it holds`;
  }
  return undefined;
}

/** Keeps an overwrite from replacing a node of another name. */
export async function checkStoredName(location: Location, context: WriteContext): Promise<void> {
  const why = await storedUnderOtherName(location, context);
  if (why) throw new ZarrError("ALREADY_EXISTS", `${why}; choose another name`);
}

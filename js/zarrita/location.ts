// A place in a store, and a group, which is a place with attributes.
import type { Attributes, GroupMetadata } from "./types/metadata.js";
import type { AbsolutePath, Readable } from "./types/stores.js";

/** zarrita resolves paths as URLs, so `%20` stands for a space. A stray `%` stands for itself. */
function percentDecoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** A path in a store. */
export class Location<Store> {
  readonly store: Store;
  readonly path: AbsolutePath;

  constructor(store: Store, path: AbsolutePath = "/") {
    this.store = store;
    this.path = path;
  }

  /**
   * The place at a path that is relative to this one, or absolute.
   *
   * @example
   * zarr.root(store).resolve("a/b").resolve("../c").path; // "/a/c"
   */
  resolve(path: string): Location<Store> {
    const steps = `${path}`.split(/[/\\]/).map(percentDecoded);
    const isAbsolute = steps.length > 1 && steps[0] === "";
    const own = this.path.replace(/\/$/, "").split("/").slice(1);
    const segments = isAbsolute ? [] : own;
    for (const step of isAbsolute ? steps.slice(1) : steps) {
      if (step === "..") segments.pop();
      else if (step !== ".") segments.push(step);
    }
    const last = steps[steps.length - 1];
    if (last === "." || last === "..") segments.push("");
    return new Location(this.store, `/${segments.join("/")}`);
  }
}

/**
 * The top of a store, or without one, of a new `Map`.
 *
 * @example
 * const array = await zarr.open(zarr.root(store).resolve("temperature"));
 */
export function root<Store>(store: Store): Location<Store>;
export function root(): Location<Map<string, Uint8Array>>;
export function root(store: unknown = new Map()): Location<unknown> {
  return new Location(store);
}

/** A store stands for its top. A location may come from another copy of zarrita. */
export function locationOf<Store extends Readable>(
  place: Location<Store> | Store,
): Location<Store> {
  const isLocation = "store" in place && "resolve" in place;
  return isLocation ? new Location(place.store, place.path) : new Location(place);
}

/** The key of a file in the folder at a path. */
export function keyIn(path: AbsolutePath, name: string): AbsolutePath {
  return `${path.replace(/\/$/, "")}/${name}` as AbsolutePath;
}

/** A group, as `open` and `create` give it. */
export class Group<Store extends Readable> extends Location<Store> {
  readonly kind = "group";
  readonly #attributes: Attributes;

  constructor(store: Store, path: AbsolutePath, metadata: GroupMetadata) {
    super(store, path);
    this.#attributes = metadata.attributes ?? {};
  }

  get attrs(): Attributes {
    return this.#attributes;
  }
}

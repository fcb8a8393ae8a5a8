// A group's descendants, as its consolidated metadata has them.
import type { MetadataFile } from "../../core/types.js";
import type { NodeMetadata } from "../../storage/node.js";

/** A member named "." would be its own group. */
export function isMemberName(name: string): boolean {
  return name !== "" && name !== "." && !name.includes("/");
}

/** The metadata files of a consolidated group's descendants, as one of the groups there sees it. */
export class Catalogue {
  constructor(
    private readonly filesByPath: Map<string, MetadataFile[]>,
    /** The path of that group. It is empty, or ends with a slash. */
    private readonly prefix = "",
  ) {}

  /** The same, as a descendant sees it. */
  below(segments: readonly string[]): Catalogue {
    const path = segments.map((segment) => `${segment}/`).join("");
    return new Catalogue(this.filesByPath, this.prefix + path);
  }

  /** None if there is no copy of such a descendant. */
  filesOf(path: string): MetadataFile[] {
    return this.filesByPath.get(this.prefix + path) ?? [];
  }

  /** The paths of all descendants. */
  paths(): string[] {
    const below = [...this.filesByPath.keys()].filter((path) => path.startsWith(this.prefix));
    return below.map((path) => path.slice(this.prefix.length));
  }

  memberNames(): string[] {
    return this.paths().filter(isMemberName);
  }
}

const catalogues = new WeakMap<object, Catalogue>();

/** Undefined if the group has no consolidated metadata. */
export function catalogueOf({ consolidated }: NodeMetadata): Catalogue | undefined {
  if (!consolidated) return undefined;
  const known = catalogues.get(consolidated);
  if (known) return known;
  const filesByPath = new Map<string, MetadataFile[]>();
  for (const { path, file } of consolidated) {
    filesByPath.set(path, [...(filesByPath.get(path) ?? []), file]);
  }
  const catalogue = new Catalogue(filesByPath);
  catalogues.set(consolidated, catalogue);
  return catalogue;
}

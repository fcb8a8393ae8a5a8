/** A folder's address, and those of the folders above it. Each ends with a slash. */
function* foldersDownTo(address: string): Iterable<string> {
  for (let end = address.indexOf("/"); end >= 0; end = address.indexOf("/", end + 1)) {
    yield address.slice(0, end + 1);
  }
}

/** Items by the addresses of their folders. A look-up costs the same however many there are. */
export class FolderIndex<Item> {
  readonly #itemAt = new Map<string, Item>();
  readonly #itemBelow = new Map<string, Item>();

  add(address: string, item: Item): void {
    this.#itemAt.set(address, item);
    for (const folder of foldersDownTo(address)) this.#itemBelow.set(folder, item);
  }

  /** An item whose folder is this one, or holds it. */
  holding(address: string): Item | undefined {
    for (const folder of foldersDownTo(address)) {
      if (this.#itemAt.has(folder)) return this.#itemAt.get(folder);
    }
    return undefined;
  }

  /** An item whose folder is this one, holds it or lies inside it. */
  overlapping(address: string): Item | undefined {
    return this.holding(address) ?? this.#itemBelow.get(address);
  }
}

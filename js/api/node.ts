import { type OpenNode, refreshed } from "../ops/hierarchy/group.js";
import type { Attributes, NodeMetadata } from "../storage/node.js";
import type { Store } from "../stores/store.js";
import { loadWriting } from "./lazy.js";

/**
 * The base class of `ZarrArray` and `ZarrGroup`. It holds the metadata that was read on opening,
 * and keeps up with its own edits. Call `refresh` to see changes that were made elsewhere.
 */
export abstract class ZarrNode {
  #node: OpenNode;

  /** @internal */
  constructor(node: OpenNode) {
    this.#node = node;
  }

  /** @internal */
  get node(): OpenNode {
    return this.#node;
  }

  /** @internal */
  protected replaceNode(node: OpenNode): void {
    this.#node = node;
  }

  /** @internal */
  protected replaceMetadata(metadata: NodeMetadata): void {
    this.#node = { ...this.#node, metadata };
  }

  /** The store that holds this array or group. */
  get store(): Store {
    return this.#node.location.store;
  }

  /** The path of this array or group in its store. That of the root is `"/"`. */
  get path(): string {
    return `/${this.#node.location.segments.join("/")}`;
  }

  /** The version of the Zarr format that it is stored in. */
  get zarrFormat(): 2 | 3 {
    return this.#node.metadata.format;
  }

  /** The user-defined attributes. Use `updateAttrs` to change them in the store. */
  get attrs(): Attributes {
    return this.#node.metadata.attrs;
  }

  /** The parsed `zarr.json`, `.zarray` or `.zgroup`, without any consolidated metadata. */
  get metadata(): Record<string, unknown> {
    return this.#node.metadata.document;
  }

  /** Reads the metadata again, to see what other handles and programs have changed. */
  async refresh({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
    this.#node = await refreshed(this.#node, signal);
  }

  /**
   * Changes the stored attributes. Each entry of `patch` is set, or removed if its value is
   * `undefined`. Attributes that it does not mention are kept.
   *
   * @example
   * await array.updateAttrs({ units: "K", draft: undefined });
   */
  async updateAttrs(patch: Attributes, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const { updateAttributes } = await loadWriting();
    this.replaceMetadata(await updateAttributes(this.#node, patch, signal));
  }
}

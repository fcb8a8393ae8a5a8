import { type OpenNode, refreshed } from "../ops/hierarchy/group.js";
import type { Attributes, NodeMetadata } from "../storage/node.js";
import type { Store } from "../stores/store.js";
import { loadWriting } from "./lazy.js";

/**
 * What arrays and groups share. A handle shows the metadata as of its opening, its own edits, or
 * `refresh`.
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

  get store(): Store {
    return this.#node.location.store;
  }

  /** The node's path in its store: `"/"` for the root. */
  get path(): string {
    return `/${this.#node.location.segments.join("/")}`;
  }

  get zarrFormat(): 2 | 3 {
    return this.#node.metadata.format;
  }

  get attrs(): Attributes {
    return this.#node.metadata.attrs;
  }

  /** The content of `zarr.json`, `.zarray` or `.zgroup`, less any consolidated metadata. */
  get metadata(): Record<string, unknown> {
    return this.#node.metadata.document;
  }

  /** Reads the metadata again, to see what other handles and programs have changed. */
  async refresh({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
    this.#node = await refreshed(this.#node, signal);
  }

  /**
   * Sets the attributes in `patch`, and removes those that are `undefined` in it. Others stay.
   *
   * @example
   * await array.updateAttrs({ units: "K", draft: undefined });
   */
  async updateAttrs(patch: Attributes, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const { updateAttributes } = await loadWriting();
    this.replaceMetadata(await updateAttributes(this.#node, patch, signal));
  }
}

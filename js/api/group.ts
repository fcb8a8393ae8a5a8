import { ZarrError } from "../base/errors.js";
import type { DataTypeLike, DataTypeName } from "../model/dtype.js";
import {
  currentCatalogue,
  descendantLocation,
  expectKind,
  type Member,
  nodeOptions,
  type OpenNode,
  type OpenOptions,
  openDescendant,
  standalone,
} from "../ops/hierarchy/group.js";
import type {
  CreateArrayOptions,
  CreateGroupOptions,
  DimensionNames,
} from "../ops/hierarchy/new-metadata.js";
import type { Location } from "../storage/location.js";
import type { NodeOptions } from "../storage/node.js";
import { ZarrArray } from "./array.js";
import { loadWriting } from "./lazy.js";
import { ZarrNode } from "./node.js";
import { INSPECT, type InspectArguments, printed } from "./printing.js";
import type { PointOf } from "./read-types.js";
import { recoveringNode } from "./recovering.js";

/** The array that `createArray` gives for a `dtype` argument. */
export type ArrayOf<Type, Point = never> = ZarrArray<
  Type extends DataTypeName ? Type : DataTypeName,
  Point
>;

export type MemberOptions = Omit<OpenOptions, "path">;

export interface MembersOptions {
  signal?: AbortSignal;
  /** With this, a member whose metadata cannot be read is reported and left out, not thrown for. */
  onUnreadable?(name: string, error: ZarrError): void;
}

/** Makes an array or a group. `inherited` are the options of the group that it is made through. */
export async function createAt(
  location: Location,
  kind: "array" | "group",
  { given, inherited }: { given: CreateGroupOptions; inherited?: NodeOptions },
): Promise<OpenNode> {
  const options = nodeOptions(given, inherited);
  const { createNode, newArrayMetadata, newGroupMetadata } = await loadWriting();
  const metadata = kind === "array" ? newArrayMetadata(given) : newGroupMetadata(given);
  return standalone({ location, metadata: await createNode(location, metadata, given), options });
}

export function toHandle(node: OpenNode): ZarrArray | ZarrGroup {
  return node.metadata.kind === "array" ? new ZarrArray(node) : new ZarrGroup(node);
}

/**
 * A group in a store.
 *
 * @example
 * const group = await zarr.openGroup("data.zarr");
 * for (const { name, kind } of await group.members()) console.log(name, kind);
 */
export class ZarrGroup extends ZarrNode {
  readonly kind = "group";

  /**
   * The arrays and groups directly inside, by name. It needs consolidated metadata, a store that
   * can list, a web server's folder index, or the attributes of a multiscale image or a plate.
   */
  async members({ signal, onUnreadable }: MembersOptions = {}): Promise<Member[]> {
    const { membersOf, reportingTo } = await import("../ops/hierarchy/group-members.js");
    return membersOf(this.node, signal, onUnreadable && reportingTo(onUnreadable));
  }

  #open(path: string, options: MemberOptions): Promise<OpenNode> {
    const open = (): Promise<OpenNode> => openDescendant(this.node, path, options);
    return recoveringNode(this.node.location.child(path), options.signal, open);
  }

  /** Opens a descendant. With consolidated metadata this makes no request. */
  async open(path: string, options: MemberOptions = {}): Promise<ZarrArray | ZarrGroup> {
    return toHandle(await this.#open(path, options));
  }

  /** Like `open`, for a descendant that must be an array. */
  async openArray(path: string, options: MemberOptions = {}): Promise<ZarrArray> {
    return new ZarrArray(expectKind(await this.#open(path, options), "array"));
  }

  /** Like `open`, for a descendant that must be a group. */
  async openGroup(path: string, options: MemberOptions = {}): Promise<ZarrGroup> {
    return new ZarrGroup(expectKind(await this.#open(path, options), "group"));
  }

  #create(path: string, kind: "array" | "group", options?: CreateGroupOptions): Promise<OpenNode> {
    const own = this.zarrFormat;
    const zarrFormat = options?.zarrFormat ?? own;
    if (zarrFormat !== own) {
      throw new ZarrError(
        "INVALID_VALUE",
        `zarrFormat is ${zarrFormat}, but a member of a v${own} group must be v${own} ` +
          "for Python to find it",
      );
    }
    const location = descendantLocation(this.node, path);
    return createAt(location, kind, {
      given: { ...options, zarrFormat },
      inherited: this.node.options,
    });
  }

  /** Creates an array below this group, and any groups between the two. */
  async createArray<
    const Type extends DataTypeLike,
    const Shape extends readonly number[] = readonly number[],
    const Names extends DimensionNames = DimensionNames,
  >(
    path: string,
    options: Omit<CreateArrayOptions<Type, Shape, Names>, "path">,
  ): Promise<ArrayOf<Type, PointOf<Shape, Names>>> {
    return new ZarrArray(await this.#create(path, "array", options));
  }

  /** Creates a group below this one, and any groups between the two. */
  async createGroup(
    path: string,
    options: Omit<CreateGroupOptions, "path"> = {},
  ): Promise<ZarrGroup> {
    return new ZarrGroup(await this.#create(path, "group", options));
  }

  /** Deletes a descendant and all below it. */
  async delete(path: string, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const { deleteDescendant } = await loadWriting();
    await deleteDescendant(this.node, path, signal);
  }

  /**
   * Moves a descendant, and all below it, to a vacant path below this group. On disk that is a
   * rename. If it is cut short, nothing is lost, and the same call finishes it.
   *
   * @example
   * await group.move("draft", "published/2024");
   */
  async move(from: string, to: string, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const { moveDescendant } = await loadWriting();
    await moveDescendant(this.node, { from, to, signal });
  }

  /**
   * Copies the metadata of all descendants into the group, so that the hierarchy opens in one
   * request. Later edits by this library keep the copies up to date. On a store that cannot list,
   * `paths` names the descendants.
   */
  async consolidate(
    options: { paths?: readonly string[]; signal?: AbortSignal } = {},
  ): Promise<void> {
    const { signal } = options;
    const { consolidate, settleIfMarked } = await loadWriting();
    await settleIfMarked(this.node.location, signal);
    const paths = options.paths ?? (await currentCatalogue(this.node, signal))?.paths();
    const metadata = await consolidate(this.node, { paths, signal });
    this.replaceNode(standalone({ ...this.node, metadata }));
  }

  /** Reads the metadata again, and the consolidated metadata that its members are opened from. */
  override refresh(options: { signal?: AbortSignal } = {}): Promise<void> {
    return super.refresh(options);
  }

  /** @internal */
  [INSPECT](...args: InspectArguments): string {
    return printed(this, ["path", "zarrFormat", "attrs"], args);
  }
}

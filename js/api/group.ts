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

/** The type of the array that `createArray` returns when its `dtype` option has the type `Type`. */
export type ArrayOf<Type, Point = never> = ZarrArray<
  Type extends DataTypeName ? Type : DataTypeName,
  Point
>;

/** The options for opening an array or a group through the group that holds it. */
export type MemberOptions = Omit<OpenOptions, "path">;

/** The options of `ZarrGroup.members`. */
export interface MembersOptions {
  signal?: AbortSignal;
  /**
   * Is called for each member whose metadata cannot be read, and that member is left out. Without
   * this callback, such a member makes the call fail.
   */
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
 * A group in a store, which holds arrays and other groups as a folder holds files. Get one from
 * `openGroup` or `createGroup`.
 *
 * @example
 * const group = await zarr.openGroup("data.zarr");
 * for (const { name, kind } of await group.members()) console.log(name, kind);
 */
export class ZarrGroup extends ZarrNode {
  /** Tells a group from an array. */
  readonly kind = "group";

  /**
   * Lists the arrays and groups directly inside this group. That needs one of these: consolidated
   * metadata, a store that can list its keys, a web server's folder index, or the attributes of a
   * multiscale image or a plate.
   */
  async members({ signal, onUnreadable }: MembersOptions = {}): Promise<Member[]> {
    const { membersOf, reportingTo } = await import("../ops/hierarchy/group-members.js");
    return membersOf(this.node, signal, onUnreadable && reportingTo(onUnreadable));
  }

  #open(path: string, options: MemberOptions): Promise<OpenNode> {
    const open = (): Promise<OpenNode> => openDescendant(this.node, path, options);
    return recoveringNode(this.node.location.child(path), options.signal, open);
  }

  /**
   * Opens the array or group at `path` below this group. If the group has consolidated metadata,
   * this makes no request.
   */
  async open(path: string, options: MemberOptions = {}): Promise<ZarrArray | ZarrGroup> {
    return toHandle(await this.#open(path, options));
  }

  /** Opens the array at `path` below this group, and rejects if a group is there instead. */
  async openArray(path: string, options: MemberOptions = {}): Promise<ZarrArray> {
    return new ZarrArray(expectKind(await this.#open(path, options), "array"));
  }

  /** Opens the group at `path` below this group, and rejects if an array is there instead. */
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

  /** Creates an array at `path` below this group, along with any missing groups on the way. */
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

  /** Creates a group at `path` below this group, along with any missing groups on the way. */
  async createGroup(
    path: string,
    options: Omit<CreateGroupOptions, "path"> = {},
  ): Promise<ZarrGroup> {
    return new ZarrGroup(await this.#create(path, "group", options));
  }

  /** Deletes the array or group at `path` below this group, with everything in it. */
  async delete(path: string, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const { deleteDescendant } = await loadWriting();
    await deleteDescendant(this.node, path, signal);
  }

  /**
   * Moves an array or a group, with everything in it. Both paths are relative to this group, and
   * nothing may exist at `to`. On disk the folder is renamed, and in other stores the keys are
   * copied. If the move is interrupted, nothing is lost, and repeating the call completes it.
   *
   * @example
   * await group.move("draft", "published/2024");
   */
  async move(from: string, to: string, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const { moveDescendant } = await loadWriting();
    await moveDescendant(this.node, { from, to, signal });
  }

  /**
   * Writes consolidated metadata, which is a copy in this group of the metadata of everything below
   * it. The whole hierarchy can then be opened in one request. This library keeps the copy up to
   * date in later edits. If the store cannot list its keys, give the `paths` of the arrays and
   * groups to include.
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

  /**
   * Reads the group's metadata again, including any consolidated metadata, to see what other
   * handles and programs have changed.
   */
  override refresh(options: { signal?: AbortSignal } = {}): Promise<void> {
    return super.refresh(options);
  }

  /** @internal */
  [INSPECT](...args: InspectArguments): string {
    return printed(this, ["path", "zarrFormat", "attrs"], args);
  }
}

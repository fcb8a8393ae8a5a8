import { ZarrArray } from "../array/array.js";
import type { DataTypeLike, DataTypeName } from "../array/dtype.js";
import { show, ZarrError } from "../base/errors.js";
import { changedSince } from "../engine/changes.js";
import { loadDeferred } from "../load-deferred.js";
import { type Folder, splitPath } from "../stores/folder.js";
import type { CreateArrayOptions, CreateGroupOptions } from "./create.js";
import {
  byName,
  type Catalogue,
  catalogueOf,
  listMembers,
  type Member,
  namesIn,
} from "./members.js";
import { type Handle, type NodeOptions, type OpenOptions, ZarrNode } from "./node.js";
import { findNode, requireNode, type Snapshot, toSnapshot } from "./probe.js";

/** The array that `createArray` gives for a `dtype` argument. */
export type ArrayOf<Type> = ZarrArray<Type extends DataTypeName ? Type : DataTypeName>;

type MemberOptions = Omit<OpenOptions, "path">;

/** The group whose consolidated metadata covers a node, shared by the handles opened through it. */
interface Source {
  folder: Folder;
  snapshot: Snapshot;
}

export function nodeOptions(
  { cache, writeEmptyChunks, consolidated }: NodeOptions,
  inherited: NodeOptions = {},
): NodeOptions {
  if (cache && typeof cache.find !== "function")
    throw new ZarrError("INVALID_VALUE", `cache must be a ChunkCache, not ${show(cache)}`);
  return {
    cache: cache ?? inherited.cache,
    writeEmptyChunks: writeEmptyChunks ?? inherited.writeEmptyChunks,
    consolidated: consolidated ?? inherited.consolidated,
  };
}

export async function create(
  folder: Folder,
  given: CreateGroupOptions,
  kind: "array" | "group",
  inherited?: NodeOptions,
): Promise<Handle> {
  const [{ arrayFiles, createNode, groupFiles }, options] = [
    await loadDeferred(),
    nodeOptions(given, inherited),
  ];
  const files = await (kind === "array"
    ? arrayFiles(given as CreateArrayOptions)
    : groupFiles(given));
  return { folder, snapshot: await createNode(folder, files, given), options };
}

export function toNode(handle: Handle, source?: Source): ZarrArray | ZarrGroup {
  return handle.snapshot.info.kind === "array"
    ? new ZarrArray(handle)
    : new ZarrGroup(handle, source);
}

export function expectKind<Kind extends "array" | "group">(
  node: ZarrArray | ZarrGroup,
  kind: Kind,
): Extract<typeof node, { kind: Kind }> {
  if (node.kind === kind) return node as Extract<typeof node, { kind: Kind }>;
  const advice =
    kind === "array"
      ? "a group, not an array; use openGroup, or give the path of an array in it"
      : "an array, not a group; use openArray";
  throw new ZarrError("NOT_FOUND", `${node.store.locate?.(node.path) ?? node.path} is ${advice}`);
}

/**
 * A group in a store.
 *
 * @example
 * const group = await zarr.openGroup("data.zarr");
 * for (const { name, kind } of await group.members()) console.log(name, kind);
 */
export class ZarrGroup extends ZarrNode {
  /** For logs, since the bundle is minified. @internal */
  static override readonly name: string = "ZarrGroup";
  readonly kind = "group";
  #source: Source;

  /** @internal */
  constructor(handle: Handle, source?: Source) {
    super(handle);
    this.#source = source ?? { folder: handle.folder, snapshot: handle.snapshot };
  }

  /** The consolidated copies, read again if this program has edited them, and this group's place in them. */
  async #catalogue(signal?: AbortSignal): Promise<[Catalogue, prefix: string] | undefined> {
    const source = this.#source;
    if (this.handle.options.consolidated === false) return undefined;
    const { format } = source.snapshot.info;
    if (
      changedSince(
        source.folder.id(format === 2 ? ".zmetadata" : "zarr.json"),
        source.snapshot.readAt,
      )
    ) {
      const reread = await findNode(source.folder, {
        zarrFormat: format,
        only: "group",
        signal,
        fresh: true,
      });
      if (!reread) return undefined;
      source.snapshot = reread;
    }
    const catalogue = catalogueOf(source.snapshot);
    return catalogue && [catalogue, this.handle.folder.prefix.slice(source.folder.prefix.length)];
  }

  override async refresh(options: { signal?: AbortSignal } = {}): Promise<void> {
    await super.refresh(options);
    const { folder, snapshot } = this.handle;
    const source = this.#source;
    source.snapshot =
      source.folder === folder
        ? snapshot
        : await requireNode(source.folder, { ...options, only: "group", fresh: true });
  }

  /** The arrays and groups directly inside, by name. It needs consolidated metadata or a store that can list. */
  async members({ signal }: { signal?: AbortSignal } = {}): Promise<Member[]> {
    const { folder } = this.handle;
    const [catalogue, prefix = ""] = (await this.#catalogue(signal)) ?? [];
    const copy = (name: string): [string, Snapshot | undefined] => [
      name,
      toSnapshot(folder.child(name), catalogue?.get(prefix + name) ?? [], -1),
    ];
    const nodes = catalogue
      ? namesIn(catalogue, prefix).map(copy)
      : await listMembers(folder, undefined, signal);
    return byName(nodes.flatMap(([name, node]) => (node ? [{ name, kind: node.info.kind }] : [])));
  }

  /** Opens a descendant. With consolidated metadata this makes no request. */
  async open(path: string, options: MemberOptions = {}): Promise<ZarrArray | ZarrGroup> {
    const { signal, zarrFormat } = options;
    signal?.throwIfAborted();
    const [folder, kept] = [
      this.handle.folder.child(path),
      nodeOptions(options, this.handle.options),
    ];
    const [catalogue, prefix = ""] =
      (kept.consolidated !== false && (await this.#catalogue(signal))) || [];
    const copy = toSnapshot(
      folder,
      catalogue?.get(prefix + splitPath(path).join("/")) ?? [],
      this.#source.snapshot.readAt,
    );
    if (copy && (zarrFormat ?? copy.info.format) === copy.info.format)
      return toNode({ folder, snapshot: { ...copy, copied: true }, options: kept }, this.#source);
    return toNode({
      folder,
      snapshot: await requireNode(folder, { zarrFormat, signal, consolidated: kept.consolidated }),
      options: kept,
    });
  }

  async openArray(path: string, options?: MemberOptions): Promise<ZarrArray> {
    return expectKind(await this.open(path, options), "array");
  }

  async openGroup(path: string, options?: MemberOptions): Promise<ZarrGroup> {
    return expectKind(await this.open(path, options), "group");
  }

  #below(path: string): Folder {
    if (splitPath(path).length === 0)
      throw new ZarrError(
        "INVALID_VALUE",
        `the path ${show(path)} names the group itself, not a member`,
      );
    return this.handle.folder.child(path);
  }

  #create(
    path: string,
    options: CreateGroupOptions | undefined,
    kind: "array" | "group",
  ): Promise<Handle> {
    const zarrFormat = options?.zarrFormat ?? this.zarrFormat;
    if (zarrFormat !== this.zarrFormat) {
      throw new ZarrError(
        "INVALID_VALUE",
        `zarrFormat is ${zarrFormat}, but a member of a v${this.zarrFormat} group must be v${this.zarrFormat} for Python to find it`,
      );
    }
    return create(this.#below(path), { ...options, zarrFormat }, kind, this.handle.options);
  }

  async createArray<const Type extends DataTypeLike>(
    path: string,
    options: Omit<CreateArrayOptions<Type>, "path">,
  ): Promise<ArrayOf<Type>> {
    return new ZarrArray(await this.#create(path, options, "array"));
  }

  async createGroup(
    path: string,
    options: Omit<CreateGroupOptions, "path"> = {},
  ): Promise<ZarrGroup> {
    return new ZarrGroup(await this.#create(path, options, "group"));
  }

  /** Deletes a descendant and all below it. */
  async delete(path: string, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const [folder, [catalogue, prefix = ""] = []] = [
      this.#below(path),
      await this.#catalogue(signal),
    ];
    const known = catalogue && { catalogue, prefix: `${prefix}${splitPath(path).join("/")}/` };
    await (await loadDeferred()).deleteMember(
      this.handle.folder,
      folder,
      this.zarrFormat,
      known,
      signal,
    );
  }

  /**
   * Copies the metadata of all descendants into the group, so that the hierarchy opens in one request.
   * Later edits by this library keep the copies up to date. On a store that cannot list, `paths` names
   * the descendants.
   */
  async consolidate({
    paths,
    signal,
  }: {
    paths?: readonly string[];
    signal?: AbortSignal;
  } = {}): Promise<void> {
    const { folder } = this.handle;
    const [catalogue, prefix = ""] = (await this.#catalogue(signal)) ?? [];
    const copied =
      catalogue &&
      [...catalogue.keys()]
        .filter((path) => path.startsWith(prefix))
        .map((path) => path.slice(prefix.length));
    this.handle.snapshot = await (await loadDeferred()).consolidate(
      folder,
      this.handle.snapshot,
      paths ?? copied,
      signal,
    );
    this.#source = { folder, snapshot: this.handle.snapshot };
  }
}

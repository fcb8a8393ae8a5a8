// Opening arrays and groups. It asks a store for the same keys as zarrita does.
import { ArrayNode } from "./array.js";
import { describeV2, describeV3 } from "./documents.js";
import { InvalidMetadataError, missingKey, NotFoundError } from "./errors.js";
import { type AnyArray, arrayExtensionsOf } from "./extensions/define.js";
import { type Format, inFirstFormat, likelyFormats, noteFormat } from "./formats.js";
import { decodeDocument } from "./json.js";
import { Group, keyIn, type Location, locationOf } from "./location.js";
import type { DataType } from "./types/data-types.js";
import type {
  ArrayMetadata,
  ArrayMetadataV2,
  Attributes,
  GroupMetadata,
} from "./types/metadata.js";
import type { Readable } from "./types/stores.js";

interface OpenOptions {
  /** Fails with a `NotFoundError` if the node is of the other kind. */
  kind?: "array" | "group";
  /** False leaves out the request for a v2 node's attributes. */
  attrs?: boolean;
  signal?: AbortSignal;
}

/** Opens the node at a location, or at the top of a store. */
interface Open {
  <Store extends Readable>(
    place: Location<Store> | Store,
    options: OpenOptions & { kind: "group" },
  ): Promise<Group<Store>>;
  <Store extends Readable>(
    place: Location<Store> | Store,
    options: OpenOptions & { kind: "array" },
  ): Promise<ArrayNode<DataType, Store>>;
  <Store extends Readable>(
    place: Location<Store> | Store,
    options?: OpenOptions,
  ): Promise<ArrayNode<DataType, Store> | Group<Store>>;
}

type AnyNode = AnyArray | Group<Readable>;

/** One of a node's files, or undefined if the store does not have it. */
export async function readDocument<Document>(
  { store, path }: Location<Readable>,
  name: string,
  signal?: AbortSignal,
): Promise<Document | undefined> {
  signal?.throwIfAborted();
  const key = keyIn(path, name);
  const bytes = await store.get(key, { signal });
  signal?.throwIfAborted();
  return bytes ? decodeDocument<Document>(bytes, key) : undefined;
}

function checkShapes(shapes: unknown[], path: string): void {
  if (shapes.every(Array.isArray)) return;
  throw new InvalidMetadataError(`the array at ${path} lacks its shape or its chunks'`, { path });
}

async function openV2(location: Location<Readable>, options: OpenOptions): Promise<AnyNode> {
  const { store, path } = location;
  const { kind, attrs = true, signal } = options;
  const [attributes = {}, array] = await Promise.all([
    attrs ? readDocument<Attributes>(location, ".zattrs", signal) : undefined,
    kind === "group" ? undefined : readDocument<ArrayMetadataV2>(location, ".zarray", signal),
  ]);
  if (array) {
    checkShapes([array.shape, array.chunks], path);
    return new ArrayNode(store, path, describeV2(array, { attributes, path }), array);
  }
  if (kind === "array") throw missingKey("v2 array", keyIn(path, ".zarray"));
  const group = await readDocument(location, ".zgroup", signal);
  if (!group) throw missingKey("v2 group", keyIn(path, ".zgroup"));
  return new Group(store, path, { zarr_format: 3, node_type: "group", attributes });
}

async function openV3(location: Location<Readable>, options: OpenOptions): Promise<AnyNode> {
  const { store, path } = location;
  const { kind, signal } = options;
  const document = await readDocument<ArrayMetadata | GroupMetadata>(location, "zarr.json", signal);
  if (!document) throw missingKey("v3 array or group", keyIn(path, "zarr.json"));
  const found = document.node_type;
  if (found !== "array" && found !== "group") {
    throw new InvalidMetadataError(`the node at ${path} is neither an array nor a group`, { path });
  }
  if (kind && kind !== found) throw new NotFoundError(`${kind} at ${path}`, { path, found });
  if (document.node_type === "group") return new Group(store, path, document);
  const metadata = describeV3(document, path);
  checkShapes([metadata.shape, metadata.chunk_grid.configuration?.chunk_shape], path);
  return new ArrayNode(store, path, metadata, document);
}

function openerFor(onlyFormat?: Format): Open {
  async function openNode(place: Location<Readable> | Readable, options: OpenOptions = {}) {
    const location = locationOf(place);
    const { store } = location;
    const formats = onlyFormat ? [onlyFormat] : likelyFormats(store);
    const node = await inFirstFormat(formats, async (format) => {
      const opened = await (format === "v2" ? openV2 : openV3)(location, options);
      noteFormat(store, format);
      return opened;
    });
    if (node.kind === "group") return node;
    let array = node;
    for (const extension of arrayExtensionsOf(store)) array = await extension(array);
    return array;
  }
  return openNode as Open;
}

/**
 * Opens an array or a group, in either format. `open.v2` and `open.v3` look for only one.
 *
 * @example
 * const array = await zarr.open(new zarr.FetchStore(url), { kind: "array" });
 */
export const open: Open & { v2: Open; v3: Open } = /* @__PURE__ */ Object.assign(
  /* @__PURE__ */ openerFor(),
  { v2: /* @__PURE__ */ openerFor("v2"), v3: /* @__PURE__ */ openerFor("v3") },
);

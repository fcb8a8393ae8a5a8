// `zarr-wasm info` describes a hierarchy, as a tree or as JSON.
import { open, type ZarrArray, type ZarrGroup } from "../api/index.js";
import { formatDataType } from "../format/data-types.js";
import { formatBytes } from "../format/quantities.js";
import { formatShape, product } from "../format/shapes.js";
import { pathBelow } from "../sources/members.js";
import { HEADER_OPTIONS, openSource } from "./access.js";
import { type Command, EXIT } from "./command.js";
import { escapeControls, formatAddress } from "./text.js";

/** A codec as metadata has it: with `name` and `configuration` in v3, and with `id` in v2. */
interface Codec {
  name?: string;
  id?: string;
  configuration?: { codecs?: Codec[]; cname?: string };
  cname?: string;
}

// The descriptions are what `--json` prints.
type Description = ArrayDescription | GroupDescription | UnreadableDescription;

interface ArrayDescription
  extends Pick<ZarrArray, "shape" | "chunks" | "shards" | "dimensionNames" | "fillValue"> {
  kind: "array";
  path: string;
  zarrFormat: number;
  dtype: string;
  codecs: Codec[];
  /** The decoded size, or null if the elements vary in length. */
  bytes: number | null;
  attrs: object;
}

interface GroupDescription {
  kind: "group";
  path: string;
  zarrFormat: number;
  attrs: object;
  members: Description[];
}

interface UnreadableDescription {
  kind: "unreadable";
  path: string;
  error: string;
}

/** A codec's name, with the codecs inside a shard or Blosc's compressor in parentheses. */
function formatCodec(codec: Codec | string): string {
  if (typeof codec === "string") return codec;
  const name = `${codec.name ?? codec.id}`;
  const { codecs, cname = codec.cname } = codec.configuration ?? {};
  const inner = codecs?.map(formatCodec).join(", ") ?? cname;
  return inner ? `${name}(${inner})` : name;
}

/** The codecs of a v3 array, or the filters and then the compressor of a v2 array. */
function codecChain(array: ZarrArray): Codec[] {
  const metadata = array.metadata as { codecs?: Codec[]; filters?: Codec[]; compressor?: Codec };
  if (metadata.codecs) return metadata.codecs;
  const filters = metadata.filters ?? [];
  return metadata.compressor ? [...filters, metadata.compressor] : filters;
}

function decodedBytes({ shape, dtype }: ZarrArray): number | null {
  return dtype.size === null ? null : dtype.size * product(shape);
}

function describeArray(array: ZarrArray): ArrayDescription {
  return {
    path: array.path,
    kind: "array",
    zarrFormat: array.zarrFormat,
    shape: array.shape,
    dtype: formatDataType(array.dtype),
    chunks: array.chunks,
    shards: array.shards,
    codecs: codecChain(array),
    dimensionNames: array.dimensionNames,
    fillValue: array.fillValue,
    bytes: decodedBytes(array),
    attrs: array.attrs,
  };
}

/** A member that cannot be opened is described as unreadable, so that the others still show. */
async function describeMember(group: ZarrGroup, name: string): Promise<Description> {
  try {
    return await describe(await group.open(name));
  } catch (error) {
    const path = pathBelow(group.path, name);
    return { kind: "unreadable", path, error: (error as Error).message };
  }
}

async function describe(node: ZarrArray | ZarrGroup): Promise<Description> {
  if (node.kind === "array") return describeArray(node);
  const { path, zarrFormat, attrs } = node;
  const listed = await node.members();
  const members = await Promise.all(listed.map(({ name }) => describeMember(node, name)));
  return { path, kind: "group", zarrFormat, attrs, members };
}

function summarizeArray(array: ArrayDescription): string {
  const axes = array.shape.map((length, axis) => {
    const name = array.dimensionNames?.[axis];
    return name ? `${name}: ${length}` : length;
  });
  const parts = [formatShape(axes), array.dtype];
  if (array.bytes !== null) parts.push(formatBytes(array.bytes));
  parts.push(`chunks ${formatShape(array.chunks)}`);
  if (array.shards) parts.push(`shards ${formatShape(array.shards)}`);
  parts.push(array.codecs.map(formatCodec).join(", ") || "uncompressed");
  return parts.join("  ");
}

function summarize(node: Description): string {
  switch (node.kind) {
    case "array":
      return summarizeArray(node);
    case "group":
      return `group, v${node.zarrFormat}`;
    case "unreadable":
      return `unreadable: ${node.error}`;
  }
}

/** The node's own line starts with `label`, and the lines of its members with `indent`. */
function* treeLines(node: Description, label: string, indent = ""): Iterable<string> {
  yield escapeControls(`${label}  ${summarize(node)}`);
  if (node.kind !== "group") return;
  for (const [index, member] of node.members.entries()) {
    const isLast = index === node.members.length - 1;
    const branch = isLast ? "└── " : "├── ";
    const trunk = isLast ? "    " : "│   ";
    const name = member.path.split("/").at(-1);
    yield* treeLines(member, indent + branch + name, indent + trunk);
  }
}

/** Writes the numbers that JSON lacks as text, and typed arrays as lists. */
function jsonReplacer(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  return ArrayBuffer.isView(value) ? Array.from(value as Uint8Array) : value;
}

function hasUnreadable(node: Description): boolean {
  return node.kind === "group" ? node.members.some(hasUnreadable) : node.kind === "unreadable";
}

/** The `info` command. It fails if any member is unreadable. */
export const info: Command = {
  summary: "Print the tree, with shapes, data types, chunks and codecs",
  operands: ["SOURCE"],
  options: { json: { help: "Print JSON, with attributes and codec settings" }, ...HEADER_OPTIONS },
  async run([source], options, lists) {
    const root = await describe(await open(await openSource(source, options, lists)));
    if (options.json) console.log(JSON.stringify(root, jsonReplacer, 2));
    else console.log([...treeLines(root, formatAddress(source))].join("\n"));
    return hasUnreadable(root) ? EXIT.failure : EXIT.success;
  },
};

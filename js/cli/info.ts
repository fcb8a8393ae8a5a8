import { type DataType, open, type ZarrArray, type ZarrGroup } from "../index.js";
import type { Command } from "./command.js";
import { formatBytes, formatShape, oneLine } from "./text.js";

type Codec = {
  name?: string;
  id?: string;
  configuration?: { codecs?: Codec[]; cname?: string };
  cname?: string;
};

type Description = { path: string; zarrFormat: number; attrs: object } & (
  | { kind: "group"; members: (Description | Unreadable)[] }
  | ({ kind: "array"; dtype: string; codecs: Codec[]; bytes: number | null } & Pick<
      ZarrArray,
      "shape" | "chunks" | "shards" | "dimensionNames" | "fillValue"
    >)
);

interface Unreadable {
  kind: "unreadable";
  path: string;
  error: string;
}

function typeName({ name, fields, unit, kind, size }: DataType): string {
  if (fields)
    return `{${fields.map((field) => `${field.name}: ${typeName(field.dtype)}${field.shape.length ? formatShape(field.shape) : ""}`).join(", ")}}`;
  return unit
    ? `${name}[${unit}]`
    : size && (kind === "string" || kind === "bytes")
      ? `${name}[${size} B]`
      : name;
}

function codecName(codec: Codec | string): string {
  if (typeof codec === "string") return codec;
  const { codecs, cname = codec.cname } = codec.configuration ?? {};
  const inside = codecs?.map(codecName).join(", ") ?? cname;
  return `${codec.name ?? codec.id}${inside ? `(${inside})` : ""}`;
}

async function describe(node: ZarrArray | ZarrGroup): Promise<Description> {
  const { path, zarrFormat, attrs } = node;
  if (node.kind === "array") {
    const { shape, chunks, shards, dimensionNames, fillValue, dtype } = node;
    const { codecs, filters, compressor } = node.metadata as {
      codecs?: Codec[];
      filters?: Codec[];
      compressor?: Codec;
    };
    const bytes = dtype.size && shape.reduce((all, length) => all * length, dtype.size);
    const chain = codecs ?? [...(filters ?? []), ...(compressor ? [compressor] : [])];
    return {
      path,
      kind: "array",
      zarrFormat,
      shape,
      dtype: typeName(dtype),
      chunks,
      shards,
      codecs: chain,
      dimensionNames,
      fillValue,
      bytes,
      attrs,
    };
  }
  const member = ({ name }: { name: string }): Promise<Description | Unreadable> =>
    node
      .open(name)
      .then(describe)
      .catch((error) => ({
        kind: "unreadable",
        path: `${path.replace(/\/$/, "")}/${name}`,
        error: error.message,
      }));
  return {
    path,
    kind: "group",
    zarrFormat,
    attrs,
    members: await Promise.all((await node.members()).map(member)),
  };
}

function summary(node: Description | Unreadable): string {
  if (node.kind !== "array")
    return node.kind === "group" ? `group, v${node.zarrFormat}` : `unreadable: ${node.error}`;
  const axes = node.shape.map((length, axis) =>
    node.dimensionNames?.[axis] ? `${node.dimensionNames[axis]}: ${length}` : length,
  );
  const parts = [
    formatShape(axes),
    node.dtype,
    node.bytes !== null && formatBytes(node.bytes),
    `chunks ${formatShape(node.chunks)}`,
  ];
  const storage = [
    node.shards && `shards ${formatShape(node.shards)}`,
    node.codecs.map(codecName).join(", ") || "uncompressed",
  ];
  return [...parts, ...storage].filter(Boolean).join("  ");
}

function* lines(node: Description | Unreadable, name: string, indent: string): Iterable<string> {
  yield oneLine(`${name}  ${summary(node)}`);
  if (node.kind !== "group") return;
  for (const [at, member] of node.members.entries()) {
    const [branch, below] = at === node.members.length - 1 ? ["└── ", "    "] : ["├── ", "│   "];
    yield* lines(member, indent + branch + member.path.split("/").at(-1), indent + below);
  }
}

/** What JSON lacks becomes text. */
function toJson(_: string, value: unknown): unknown {
  if (typeof value === "bigint")
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  return ArrayBuffer.isView(value) ? Array.from(value as Uint8Array) : value;
}

const isWhole = (node: Description | Unreadable): boolean =>
  node.kind === "group" ? node.members.every(isWhole) : node.kind === "array";

export const info: Command = {
  summary: "Print the tree, with shapes, data types, chunks and codecs",
  operands: ["SOURCE"],
  options: { json: { help: "Print JSON, with attributes and codec settings" } },
  async run([source], { json }) {
    const root = await describe(await open(source));
    console.log(json ? JSON.stringify(root, toJson, 2) : [...lines(root, source, "")].join("\n"));
    return isWhole(root) ? 0 : 1;
  },
};

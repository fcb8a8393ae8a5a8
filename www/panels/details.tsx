// The sidebar with a node's metadata.
import type { JSX } from "preact";
import type * as zarr from "zarr-wasm";
import type { ArrayOrGroup } from "../data/sources.js";
import { formatBytes, formatDataType, formatShape, formatValue } from "../format.js";
import { product } from "../numbers.js";
import { ChunkGrid } from "./chunk-grid.js";

/** A codec as metadata has it: with `name` and `configuration` in v3, and with `id` in v2. */
interface Codec {
  name?: string;
  id?: string;
  cname?: string;
  configuration?: { cname?: string; codecs?: Codec[] };
}

/** Longer text is laid out below its name rather than beside it. */
const MAX_INLINE_CHARACTERS = 60;
/** Longer text is cut off. */
const MAX_SHOWN_CHARACTERS = 4000;

/** A codec's name, with the codecs inside a shard or Blosc's compressor in parentheses. */
function formatCodec(codec: Codec | string): string {
  if (typeof codec === "string") return codec;
  const name = `${codec.name ?? codec.id}`;
  const { codecs, cname } = codec.configuration ?? {};
  const inner = codecs ? formatCodecChain(codecs) : (cname ?? codec.cname);
  return inner ? `${name} (${inner})` : name;
}

function formatCodecChain(codecs: Codec[]): string {
  return codecs.map(formatCodec).join(" → ");
}

/** The codecs of a v3 array, or the filters and then the compressor of a v2 array. */
function codecChain(array: zarr.ZarrArray): Codec[] {
  const metadata = array.metadata as { codecs?: Codec[]; filters?: Codec[]; compressor?: Codec };
  if (metadata.codecs) return metadata.codecs;
  const filters = metadata.filters ?? [];
  return metadata.compressor ? [...filters, metadata.compressor] : filters;
}

/** A shape, with its decoded size if the elements have a fixed one. */
function formatShapeAndSize(shape: number[], { size }: zarr.DataType): string {
  if (!size) return formatShape(shape);
  return `${formatShape(shape)} (${formatBytes(product(shape) * size)})`;
}

/** One name and its text, in a description list. */
function Fact({ name, text }: { name: string; text: string }): JSX.Element {
  const isCutOff = text.length > MAX_SHOWN_CHARACTERS;
  return (
    <div class={text.length > MAX_INLINE_CHARACTERS ? "long" : undefined}>
      <dt>{name}</dt>
      <dd>{isCutOff ? `${text.slice(0, MAX_SHOWN_CHARACTERS)}…` : text}</dd>
    </div>
  );
}

function ArrayFacts({ array }: { array: zarr.ZarrArray }): JSX.Element {
  const { shape, chunks, shards, dtype } = array;
  const dimensions = array.dimensionNames?.map((name) => name ?? "–").join(", ");
  const hasGrid = shape.length > 0 && product(shape) > 0;
  return (
    <>
      <dl>
        <Fact name="Shape" text={formatShapeAndSize(shape, dtype)} />
        {dimensions && <Fact name="Dimensions" text={dimensions} />}
        <Fact name="Data type" text={formatDataType(dtype)} />
        <Fact name="Chunks" text={formatShapeAndSize(chunks, dtype)} />
        {shards && <Fact name="Shards" text={formatShapeAndSize(shards, dtype)} />}
        <Fact name="Codecs" text={formatCodecChain(codecChain(array)) || "none"} />
        <Fact name="Fill value" text={formatValue(array.fillValue) || '""'} />
        <Fact name="Format" text={`Zarr v${array.zarrFormat}`} />
      </dl>
      {hasGrid && <ChunkGrid array={array} />}
    </>
  );
}

interface DetailsProps {
  node: ArrayOrGroup;
  /** The node itself, or the finest level of a pyramid. A plain group has none. */
  array?: zarr.ZarrArray;
}

function headingOf({ node, array }: DetailsProps): string {
  if (node.kind === "array") return "Array";
  return array ? "Multiscale image" : "Group";
}

/** A node's layout and attributes. */
export function Details({ node, array }: DetailsProps): JSX.Element {
  const attributes = Object.entries(node.attrs);
  return (
    <aside class="details" aria-label="Details">
      <h2>{headingOf({ node, array })}</h2>
      {array ? (
        <ArrayFacts array={array} />
      ) : (
        <dl>
          <Fact name="Format" text={`Zarr v${node.zarrFormat}`} />
        </dl>
      )}
      {attributes.length > 0 && <h2>Attributes</h2>}
      <dl>
        {attributes.map(([name, value]) => (
          <Fact key={name} name={name} text={formatValue(value, 15)} />
        ))}
      </dl>
    </aside>
  );
}

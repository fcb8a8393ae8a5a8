// The sidebar with a node's metadata.
import type { JSX } from "preact";
import * as zarr from "zarr-wasm";
import { formatDataType } from "../../js/format/data-types.js";
import { Values } from "../data/values.js";
import type { ViewedArray } from "../data/viewed-array.js";
import { useAsync } from "../hooks.js";
import { product } from "../numbers.js";
import { causeOf } from "../problems/explain.js";
import type { ArrayOrGroup } from "../stores/sources.js";
import { formatBytes, formatShape } from "../text/format.js";
import { Attributes, Fact } from "./attributes.js";
import { ChunkGrid } from "./chunk-grid.js";

/** A codec as metadata has it: with `name` and `configuration` in v3, and with `id` in v2. */
interface Codec {
  name?: string;
  id?: string;
  cname?: string;
  configuration?: { cname?: string; codecs?: Codec[] };
}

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

/** The exact text of what an absent chunk holds. */
async function readFillValue(
  { fillValue, dtype }: zarr.ZarrArray,
  signal: AbortSignal,
): Promise<string> {
  if (fillValue === null) return "none";
  const fill = { dims: [], shape: [], data: [fillValue], dtype };
  const variable = zarr.dataset({ variables: { fill } }).variable("fill");
  const { textAt } = await new Values(variable).read({ signal });
  return textAt(0) || '""';
}

/** xarray writes a float `_FillValue` as base64, which the variable has as a number. */
function readableAttributes({ node, viewed }: DetailsProps): zarr.Attributes {
  const { attrs } = node;
  if (!("_FillValue" in attrs) || viewed?.origin.kind !== "variable") return attrs;
  const { encoding } = viewed.origin.dataset.variable(viewed.origin.name);
  return { ...attrs, _FillValue: encoding._FillValue ?? attrs._FillValue };
}

function ArrayFacts({ array }: { array: zarr.ZarrArray }): JSX.Element {
  const { shape, chunks, shards, dtype } = array;
  const dimensions = array.dimensionNames?.map((name) => name ?? "–").join(", ");
  const fill = useAsync((signal) => readFillValue(array, signal), [array]);
  const fillText = fill.error === undefined ? (fill.value ?? "") : causeOf(fill.error);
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
        <Fact name="Fill value" text={fillText} />
        <Fact name="Format" text={`Zarr v${array.zarrFormat}`} />
      </dl>
      {hasGrid && <ChunkGrid array={array} />}
    </>
  );
}

interface DetailsProps {
  node: ArrayOrGroup;
  /** What is shown of it. A plain group has nothing. */
  viewed?: ViewedArray;
}

function headingOf({ node, viewed }: DetailsProps): string {
  if (node.kind === "array") return "Array";
  return viewed ? "Multiscale image" : "Group";
}

/** A node's layout and attributes. */
export function Details(props: DetailsProps): JSX.Element {
  const { node, viewed } = props;
  const array = node.kind === "array" ? node : viewed?.levels[0].array;
  const attrs = readableAttributes(props);
  return (
    <aside class="details" aria-label="Details">
      <h2>{headingOf(props)}</h2>
      {array ? (
        <ArrayFacts array={array} />
      ) : (
        <dl>
          <Fact name="Format" text={`Zarr v${node.zarrFormat}`} />
        </dl>
      )}
      {Object.keys(attrs).length > 0 && <h2>Attributes</h2>}
      <Attributes key={node.path} attrs={attrs} />
    </aside>
  );
}

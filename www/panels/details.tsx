// A node's metadata.
import type { JSX } from "preact";
import type * as zarr from "zarr-wasm";
import { counted, formatBytes, formatShape, formatType, formatValue, product } from "../format.js";

type Codec = {
  name?: string;
  id?: string;
  cname?: string;
  configuration?: { cname?: string; codecs?: Codec[] };
};

const MOST_TEXT = 4000;
/** More cells than this along an axis cannot be told apart in the diagram. */
const MOST_CELLS = 40;

function codecName(codec: Codec | string): string {
  if (typeof codec === "string") return codec;
  const inside =
    codec.configuration?.codecs?.map(codecName).join(" → ") ??
    codec.configuration?.cname ??
    codec.cname;
  return `${codec.name ?? codec.id}${inside ? ` (${inside})` : ""}`;
}

function Facts({ rows }: { rows: [string, string | undefined][] }): JSX.Element {
  return (
    <dl>
      {rows.map(
        ([name, text]) =>
          text !== undefined && (
            <div key={name} class={text.length > 60 ? "long" : undefined}>
              <dt>{name}</dt>
              <dd>{text.length > MOST_TEXT ? `${text.slice(0, MOST_TEXT)}…` : text}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** The last three axes as a box, with a line at each chunk's edge and a stronger one at each shard's. */
function ChunkGrid({
  array: { shape, chunks, shards, dimensionNames },
}: {
  array: zarr.ZarrArray;
}): JSX.Element {
  const [z, y, x] = [3, 2, 1].map((back) => shape.length - back);
  const longest = Math.max(...shape.slice(-3));
  const sideOf = (axis: number, most: number): number =>
    axis < 0 ? 0 : Math.max(most * Math.sqrt(shape[axis] / longest), 16);
  const [width, height, depth] = [sideOf(x, 150), sideOf(y, 110) || 20, sideOf(z, 60)];
  const lines = (lengths: number[]): string => {
    const shares = (axis: number): number[] => {
      const stride = lengths[axis] * Math.ceil(shape[axis] / lengths[axis] / MOST_CELLS);
      return axis < 0
        ? []
        : Array.from(
            { length: Math.ceil(shape[axis] / stride) - 1 },
            (_, at) => ((at + 1) * stride) / shape[axis],
          );
    };
    const [columns, rows, layers] = [x, y, z].map(shares);
    return [
      ...columns.map((share) => `M${share * width},${height}V0l${depth},${-depth}`),
      ...rows.map((share) => `M0,${share * height}H${width}l${depth},${-depth}`),
      ...layers.map((share) => `M${share * depth},${-share * depth}h${width}v${height}`),
    ].join("");
  };
  const label = (axis: number): string | undefined =>
    axis < 0 ? undefined : `${(dimensionNames?.[axis] ?? "").slice(0, 12)} ${shape[axis]}`;
  const counts = shape.map((length, axis) => Math.ceil(length / chunks[axis]));
  const first = (axis: number, side: number): number =>
    axis < 0 ? side : side * Math.min(chunks[axis] / shape[axis], 1);
  return (
    <figure class="grid">
      <svg
        viewBox={`-24 ${-depth - 4} 270 ${height + depth + 24}`}
        role="img"
        aria-label={`A grid of ${formatShape(counts)} chunks`}
      >
        <path
          class="faces"
          d={`M0,0l${depth},${-depth}h${width}v${height}l${-depth},${depth}H0z`}
        />
        <rect class="first" width={first(x, width)} height={first(y, height)} />
        <path class="chunks" d={lines(chunks)} />
        <path
          class="shards"
          d={`M0,0H${width}V${height}M${width},0l${depth},${-depth}${shards ? lines(shards) : ""}`}
        />
        <text x={width / 2} y={height + 14}>
          {label(x)}
        </text>
        <text transform={`translate(-7 ${height / 2}) rotate(-90)`}>{label(y)}</text>
        <text
          transform={`translate(${width + depth / 2 + 11} ${height - depth / 2 + 11}) rotate(-45)`}
        >
          {label(z)}
        </text>
      </svg>
      <figcaption>
        {counted(product(counts), "chunk")}
        {counts.length > 1 && ` (${formatShape(counts)})`}
        {shards &&
          ` in ${counted(product(shape.map((length, axis) => Math.ceil(length / shards[axis]))), "shard")}`}
        {counts.slice(-3).some((count) => count > MOST_CELLS) && "; not every edge is drawn"}
      </figcaption>
    </figure>
  );
}

function ArrayFacts({ array }: { array: zarr.ZarrArray }): JSX.Element {
  const { shape, chunks, shards, dtype, dimensionNames } = array;
  const { codecs, filters, compressor } = array.metadata as {
    codecs?: Codec[];
    filters?: Codec[];
    compressor?: Codec;
  };
  const sized = (lengths: number[]): string =>
    `${formatShape(lengths)}${dtype.size ? ` (${formatBytes(product(lengths) * dtype.size)})` : ""}`;
  return (
    <>
      <Facts
        rows={[
          ["Shape", sized(shape)],
          ["Dimensions", dimensionNames?.map((name) => name ?? "–").join(", ") || undefined],
          ["Data type", formatType(dtype)],
          ["Chunks", sized(chunks)],
          ["Shards", shards ? sized(shards) : undefined],
          [
            "Codecs",
            (codecs ?? [...(filters ?? []), ...(compressor ? [compressor] : [])])
              .map(codecName)
              .join(" → ") || "none",
          ],
          ["Fill value", formatValue(array.fillValue) || '""'],
          ["Format", `Zarr v${array.zarrFormat}`],
        ]}
      />
      {shape.length > 0 && product(shape) > 0 && <ChunkGrid array={array} />}
    </>
  );
}

/** `array` is the node itself, or the first level of a pyramid. */
export function Details({
  node,
  array,
}: {
  node: zarr.ZarrArray | zarr.ZarrGroup;
  array?: zarr.ZarrArray;
}): JSX.Element {
  const attrs = Object.entries(node.attrs);
  return (
    <aside class="details" aria-label="Details">
      <h2>{node.kind === "array" ? "Array" : array ? "Multiscale image" : "Group"}</h2>
      {array ? (
        <ArrayFacts array={array} />
      ) : (
        <Facts rows={[["Format", `Zarr v${node.zarrFormat}`]]} />
      )}
      {attrs.length > 0 && <h2>Attributes</h2>}
      <Facts rows={attrs.map(([name, value]) => [name, formatValue(value, 15)])} />
    </aside>
  );
}

// Prints the tree of a store and the range of each numeric array: summarise.mjs [SOURCE]
import * as zarr from "zarr-wasm";

/** @param {zarr.ZarrArray} array */
async function range(array) {
  if (!["int", "uint", "float"].includes(array.dtype.kind)) return "";
  let [low, high] = [Infinity, -Infinity];
  const { data } = await array.get(["..."]);
  for (const value of /** @type {Iterable<number | bigint>} */ (data)) {
    if (value < low) low = Number(value);
    if (value > high) high = Number(value);
  }
  return low > high
    ? ""
    : `, from ${Number(low.toPrecision(6))} to ${Number(high.toPrecision(6))} ${array.attrs.units ?? ""}`;
}

/** @param {zarr.ZarrArray | zarr.ZarrGroup} node */
async function summarise(node) {
  if (node.kind === "array") {
    const axes = node.shape.map((length, axis) =>
      [node.dimensionNames?.[axis], length].filter((part) => part != null).join(": "),
    );
    console.log(
      `${node.path}  ${node.dtype.name} (${axes.join(", ")}) in chunks of (${node.chunks.join(", ")})${await range(node)}`.trimEnd(),
    );
    return;
  }
  console.log(`${node.path}  Zarr v${node.zarrFormat} group`, node.attrs);
  for (const { name } of await node.members()) await summarise(await node.open(name));
}

await summarise(await zarr.open(process.argv[2] ?? new URL("weather.zarr", import.meta.url)));

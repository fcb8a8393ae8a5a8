// A program for zarrita 0.5 and 0.6.
import * as zarr from "zarrita";

const array = await zarr.create(zarr.root().resolve("a"), {
  shape: [4],
  chunk_shape: [2],
  data_type: "int64",
  fill_value: 1n,
  codecs: [{ name: "bytes", configuration: { endian: "little" } }],
});
(await zarr.get(array)).data satisfies BigInt64Array;

const store: zarr.Readable<RequestInit> = new zarr.FetchStore("https://example.org");
const listable: zarr.Listable<zarr.Readable<RequestInit>> = await zarr.withConsolidated(store);
listable.contents()[0].kind satisfies "array" | "group";
const remote = await zarr.open(await zarr.tryWithConsolidated(store), { kind: "array" });
const options: zarr.GetOptions<RequestInit> = { opts: { headers: { a: "b" } } };
await zarr.get(remote, null, options);
await remote.getChunk([0], { credentials: "include" });

const classes = [zarr.NodeNotFoundError, zarr.KeyError, zarr.IndexError];
classes satisfies (new (
  message: string,
) => Error)[];

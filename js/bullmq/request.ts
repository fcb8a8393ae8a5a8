// What a user asks of the workers. It is plain JSON, and holds no credentials.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type CopyOptions, type PyramidOptions, type Size, ZarrError } from "../api/index.js";
import { isRemote } from "../sources/open-store.js";
import type { Subset } from "../sources/subset.js";

/**
 * The options of `copy` or `pyramid` as a queued job takes them. Callbacks, signals and other
 * values that cannot be sent as JSON are left out.
 */
export type PlainOptions<Options> = Omit<
  Options,
  "temp" | "keepTemp" | "cache" | "signal" | "onProgress" | "onWarning"
> & {
  /**
   * Where to keep intermediate arrays, as a path or a URL that all workers can reach. By default
   * they are kept inside the target.
   */
  temp?: string;
  /** Roughly how much uncompressed data each task handles. The default is 256 MB. */
  taskSize?: Size;
};

/** Where a job reads and writes. */
export interface JobAddresses {
  /**
   * What to read: a path that is the same on all workers, or a URL such as
   * `s3://bucket/weather.zarr`.
   */
  source: string;
  /** Where to write: a path that is the same on all workers, or a URL. */
  target: string;
  /** The part of the source to take. The default is all of it. */
  subset?: Subset;
}

/** Asks the workers to run a `copy` or a `rechunk`. */
export interface CopyRequest extends JobAddresses {
  command: "copy" | "rechunk";
  options?: PlainOptions<CopyOptions>;
}

/**
 * Asks the workers to build a `pyramid`. Unless `options.convention` is given, an array or an image
 * becomes OME-Zarr, and a dataset becomes GeoZarr.
 */
export interface PyramidRequest extends JobAddresses {
  command: "pyramid";
  options?: PlainOptions<Partial<PyramidOptions>>;
}

/** A description of a job, for `submit`. It is plain JSON, and must hold no credentials. */
export type JobRequest = CopyRequest | PyramidRequest;

const COMMANDS = ["copy", "rechunk", "pyramid"];
const REQUEST_FIELDS = ["command", "source", "target", "subset", "options"];

/** No other option enters the queue, as it may be a secret such as `headers`. */
const KNOWN_OPTIONS: Record<keyof PlainOptions<CopyOptions & PyramidOptions>, true> = {
  attrs: true,
  axes: true,
  channels: true,
  chunks: true,
  codecs: true,
  compressor: true,
  consolidated: true,
  convention: true,
  crs: true,
  dimensionNames: true,
  dims: true,
  dtype: true,
  encoding: true,
  factor: true,
  fillValue: true,
  filters: true,
  levels: true,
  maxMem: true,
  method: true,
  name: true,
  order: true,
  overwrite: true,
  path: true,
  resume: true,
  scale: true,
  separator: true,
  shards: true,
  taskSize: true,
  temp: true,
  translation: true,
  writeEmptyChunks: true,
  zarrFormat: true,
};

function refuse(message: string): never {
  throw new ZarrError("INVALID_VALUE", message);
}

/** JSON would drop or change anything else without a word, such as a fill value of NaN. */
function checkIsJson(value: unknown, name: string): void {
  const isPlainValue = typeof value === "string" || typeof value === "boolean" || value === null;
  if (isPlainValue || (Number.isFinite(value) && !Object.is(value, -0))) return;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) checkIsJson(item, `${name}[${index}]`);
    return;
  }
  if (typeof value !== "object" || Object.prototype.toString.call(value) !== "[object Object]") {
    refuse(`${name} cannot go through a queue, which takes only what JSON can hold`);
  }
  for (const [key, item] of Object.entries(value)) {
    if (item !== undefined) checkIsJson(item, `${name}.${key}`);
  }
}

/** The address as every worker can use it. A message never shows it, as it may hold a secret. */
function sharedAddress(address: unknown, name: string): string {
  if (typeof address !== "string" || address === "") refuse(`${name} must be a path or a URL`);
  if (/^file:/i.test(address)) return resolve(fileURLToPath(address));
  if (!isRemote(address)) return resolve(address);
  const hasUser = /^[^/]+\/\/[^/]*@/.test(address);
  if (hasUser || /[?#]/.test(address)) {
    refuse(
      `${name} has a user name, a query or a fragment, which may hold a secret and so may not ` +
        "enter the queue; give each worker its own credentials",
    );
  }
  return address;
}

/** The request as the queue is to hold it, with absolute paths. */
export function checkedRequest(given: JobRequest): JobRequest {
  if (!COMMANDS.includes(given?.command)) refuse(`command must be one of ${COMMANDS.join(", ")}`);
  const unknown = Object.keys(given).find((field) => !REQUEST_FIELDS.includes(field));
  if (unknown) refuse(`a request has no field "${unknown}"; it has ${REQUEST_FIELDS.join(", ")}`);
  const option = Object.keys(given.options ?? {}).find(
    (name) => !Object.hasOwn(KNOWN_OPTIONS, name),
  );
  if (option) refuse(`a job in a queue has no option "${option}"`);
  const temp = given.options?.temp;
  const request = {
    ...given,
    source: sharedAddress(given.source, "the source"),
    target: sharedAddress(given.target, "the target"),
    options: {
      ...given.options,
      temp: temp === undefined ? undefined : sharedAddress(temp, "the temporary store"),
    },
  };
  checkIsJson(request, "request");
  if (/\.zip$/i.test(request.target)) refuse("many machines cannot write one zip; give a folder");
  if (given.command === "rechunk" && !(given.options?.chunks ?? given.options?.shards)) {
    refuse("rechunk needs chunks or shards; to keep them, use copy");
  }
  return JSON.parse(JSON.stringify(request));
}

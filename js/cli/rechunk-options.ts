// Parses the values of the options of `zarr-wasm rechunk`.
import type { ChunkShape, CodecLike, CopyOptions } from "../api/index.js";
import { type OptionValues, UsageError } from "./command.js";

/** One item of a chunk shape, such as `80`, `time=1` or `lat:-1`. */
const AXIS_LENGTH = /^\s*(?:(?<name>.+?)\s*[=:])?\s*(?<length>-1|[1-9]\d*)\s*$/;
/** A codec such as `zstd` or `zstd:5`. */
const NAMED_CODEC = /^(?<id>[\w.-]+)(?::(?<level>-?\d+))?$/;
const SIZE = /^\d+(\.\d+)? *([kmgt]i?)?b?$/i;

function parseJsonChunkShape(option: string, text: string): ChunkShape {
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`--${option} takes JSON such as {"rain":{"time":-1}}, not ${text}`);
  }
}

/** Parses `80,60,365`, `time=1,lat=-1` or JSON. `option` names the option in the error. */
function parseChunkShape(option: string, text: string | undefined): ChunkShape | undefined {
  if (text === undefined) return undefined;
  if (/^\s*[[{]/.test(text)) return parseJsonChunkShape(option, text);
  const invalid = (): UsageError =>
    new UsageError(`--${option} takes lengths such as 80,60,365 or time=1,lat=-1, not "${text}"`);
  const axes = text.split(",").map((item) => {
    const parts = AXIS_LENGTH.exec(item)?.groups;
    if (!parts) throw invalid();
    return { name: parts.name, length: Number(parts.length) };
  });
  if (axes.every(({ name }) => name === undefined)) return axes.map(({ length }) => length);
  if (axes.some(({ name }) => name === undefined)) throw invalid();
  return Object.fromEntries(axes.map(({ name, length }) => [name, length]));
}

/** The setting that the number in `zstd:5` stands for. */
function levelSettingOf(codecId: string): string {
  if (codecId === "blosc") return "clevel";
  if (codecId === "lz4") return "acceleration";
  return "level";
}

function parseCompressor(text: string | undefined): CodecLike | null | undefined {
  if (text === undefined) return undefined;
  if (text === "none") return null;
  const namedCodec = NAMED_CODEC.exec(text)?.groups;
  if (namedCodec) {
    const { id, level } = namedCodec;
    return level ? { id, [levelSettingOf(id)]: Number(level) } : id;
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(
      `--compressor takes none, a name such as zstd or zstd:5, or JSON, not "${text}"`,
    );
  }
}

function parseFormat(text: string | undefined): 2 | 3 | undefined {
  if (text === undefined) return undefined;
  if (text === "2") return 2;
  if (text === "3") return 3;
  throw new UsageError(`--format takes 2 or 3, not "${text}"`);
}

/** The target's layout and the memory budget, which both a plan and a run need. */
export function parsePlanOptions(options: OptionValues): CopyOptions {
  const zarrFormat = parseFormat(options.format);
  const maxMem = options["max-mem"];
  if (maxMem !== undefined && !SIZE.test(maxMem)) {
    throw new UsageError(`--max-mem takes a size such as 512MB, not "${maxMem}"`);
  }
  const layout = {
    chunks: parseChunkShape("chunks", options.chunks),
    shards: options.shards === "none" ? null : parseChunkShape("shards", options.shards),
    compressor: parseCompressor(options.compressor),
    zarrFormat,
  };
  if (Object.values(layout).every((value) => value === undefined)) {
    throw new UsageError("rechunk needs --chunks, --shards, --compressor or --format");
  }
  return { ...layout, maxMem };
}

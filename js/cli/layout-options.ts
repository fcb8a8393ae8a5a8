// The options that say how a target is stored.
import type { ChunkShape, CodecLike } from "../api/index.js";
import { type CommandOption, type OptionValues, UsageError } from "./command.js";

/** How a target is stored. What is left out stays as it is in the source. */
export interface Layout {
  chunks?: ChunkShape;
  shards?: ChunkShape | null;
  compressor?: CodecLike | null;
  zarrFormat?: 2 | 3;
}

/** The options that `parseLayout` reads. */
export const LAYOUT_OPTIONS: Record<string, CommandOption> = {
  chunks: {
    valueName: "LENGTHS",
    help: `Such as 80,60,365, time=1,lat=-1 or {"rain":{"time":1}}; -1 is the whole axis`,
  },
  shards: { valueName: "LENGTHS", help: "Likewise, or none. Given alone, it keeps the chunks" },
  compressor: { valueName: "CODEC", help: "none, a name such as zstd or zstd:5, or Zarr's JSON" },
  format: { valueName: "2|3", help: "The Zarr format to write" },
};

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

/** The value of an option such as `--max-mem`, as the API takes it. */
export function parseSize(option: string, options: OptionValues): string | undefined {
  const size = options[option];
  if (size === undefined || SIZE.test(size)) return size;
  throw new UsageError(`--${option} takes a size such as 512MB, not "${size}"`);
}

/** The layout that the options ask for. */
export function parseLayout(options: OptionValues): Layout {
  return {
    chunks: parseChunkShape("chunks", options.chunks),
    shards: options.shards === "none" ? null : parseChunkShape("shards", options.shards),
    compressor: parseCompressor(options.compressor),
    zarrFormat: parseFormat(options.format),
  };
}

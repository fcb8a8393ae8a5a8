import { hasCode, messageOf, show, ZarrError } from "../base/errors.js";
import { runJob } from "./jobs.js";
import type { Work } from "./pool-worker.js";

type Config = Record<string, unknown>;

/** A bytes-to-bytes codec. `config` is its configuration in the array's metadata. */
export interface CustomCodec {
  decode(bytes: Uint8Array, config: Config): Uint8Array | Promise<Uint8Array>;
  /** Without it, arrays that use the codec are read-only. */
  encode?(bytes: Uint8Array, config: Config): Uint8Array | Promise<Uint8Array>;
}

type Registered = CustomCodec | { fromConfig(config: never): CustomCodec };

const registry = new Map<string, Registered>();

/**
 * Adds a bytes-to-bytes codec under its v2 `id` or v3 `name`, for arrays opened from then on. It runs on
 * the calling thread and may be asynchronous. A class with `fromConfig`, as in numcodecs.js, also works.
 *
 * @example
 * zarr.registerCodec("brotli", { decode: (bytes) => zlib.brotliDecompressSync(bytes) });
 */
export function registerCodec(name: string, codec: Registered): void {
  const { decode, fromConfig } = (codec ?? {}) as Record<string, unknown>;
  if (typeof name !== "string" || typeof (decode ?? fromConfig) !== "function") {
    throw new ZarrError(
      "INVALID_VALUE",
      "registerCodec needs a name, and a codec with a decode function",
    );
  }
  registry.set(name, codec);
}

export function customCodecNames(): string[] {
  return [...registry.keys()];
}

/** See `CustomCall` in src/codec/custom.rs. */
interface Call {
  name: string;
  config: Config | null;
  depth: number;
  encode: boolean;
}

async function answer({ name, config, encode }: Call, input: Uint8Array): Promise<Uint8Array> {
  try {
    const registered = registry.get(name) as Registered;
    const codec =
      "fromConfig" in registered ? registered.fromConfig((config ?? {}) as never) : registered;
    if (encode && !codec.encode)
      throw new ZarrError("UNSUPPORTED", `the codec ${show(name)} has no encode function`);
    const output: unknown = await codec[encode ? "encode" : "decode"]?.(input, config ?? {});
    if (ArrayBuffer.isView(output))
      return new Uint8Array(output.buffer, output.byteOffset, output.byteLength);
    if (output instanceof ArrayBuffer) return new Uint8Array(output);
    throw new ZarrError(
      "INVALID_VALUE",
      `the codec ${show(name)} returned ${show(output)}, not a Uint8Array`,
    );
  } catch (cause) {
    if (cause instanceof ZarrError) throw cause;
    throw new ZarrError(
      encode ? "INVALID_VALUE" : "CORRUPT_CHUNK",
      `${name}: ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** The core cannot wait, so each item is run again with the answers so far until it asks for no more. */
export async function runWithCustomCodecs(
  work: Work,
  pace: (step: () => void) => Promise<void>,
): Promise<void> {
  const { items } = work.job;
  for (let first = 0, end = 1; first < items.length; first = end++) {
    // Other jobs may run between two steps, so the items that read one chunk share a step.
    while (work.job.action !== "write" && end < items.length && !items[end].chunk) end++;
    const answers = new Map<string, Uint8Array>();
    for (let done = false; !done; ) {
      const asked: [string, Call, Uint8Array][] = [];
      const counts = new Map<string, number>();
      const host = (call: Call, input: Uint8Array): Uint8Array | undefined => {
        const stage = `${call.depth} ${call.encode}`;
        counts.set(stage, (counts.get(stage) ?? 0) + 1);
        const id = `${stage} ${counts.get(stage)}`;
        if (!answers.has(id)) asked.push([id, call, input]);
        return answers.get(id);
      };
      try {
        await pace(() => {
          work.core.call((wasm) => wasm.setHost(host));
          runJob(work.core, { ...work.job, items: items.slice(first, end) }, (output, at) =>
            work.consume(output, first + at),
          );
        });
        done = true;
      } catch (error) {
        if (!hasCode(error, "PENDING")) throw error;
        for (const [id, call, input] of asked) answers.set(id, await answer(call, input));
      }
    }
  }
}

// Answers the core when a chunk needs a codec from the registry.
//
// A plug-in answers at once. A user's codec may return a promise, which the core cannot wait for.
// So the core only reports what it needs, and the step is replayed with the answers so far until it
// asks for nothing more.

import { bytesOf } from "../base/bytes.js";
import { hasCode, messageOf, show, ZarrError } from "../base/errors.js";
import { isA } from "../base/realms.js";
import { loadCodecModule } from "./codec-module.js";
import {
  type CodecChunk,
  type CodecModules,
  isInlineCodec,
  kindOf,
  loadedPlugins,
  type PluginCodec,
  registeredCodec,
} from "./codec-registry.js";
import type { DataType } from "./data-type.js";
import { deflateModule, inflateByPlugin } from "./deflate-plugin.js";
import type { CodecCall, CoreError } from "./generated/full.js";

/** One run of a step that uses custom codecs. */
interface Attempt {
  /** The array's plug-ins. Its other outside codecs are the user's. */
  pluginNames: readonly string[];
  answers: Map<string, Uint8Array>;
  unanswered: Map<string, CodecCall>;
  /** The calls of each codec come in the same order in every attempt, so a count names them. */
  callCounts: Map<string, number>;
  /** It met DEFLATE before that plug-in had loaded, which no answer can help. */
  lacksDeflate?: boolean;
}

let currentAttempt: Attempt | undefined;

function chunkOf({ shape, dtype, mostDecodedBytes, isSizeExact }: CodecCall): CodecChunk {
  return { shape, dtype, mostDecodedBytes, isSizeExact };
}

function answerByPlugin(call: CodecCall): Uint8Array | CoreError {
  const plugin = loadedPlugins.get(call.name) as PluginCodec;
  try {
    return plugin.decode(call.input, call.config ?? {}, chunkOf(call));
  } catch (error) {
    if (error instanceof ZarrError) return { code: error.code, message: error.message };
    throw error;
  }
}

function answerFromEarlierAttempt(attempt: Attempt, call: CodecCall): Uint8Array | undefined {
  const codecId = `${call.depth} ${call.isEncoding}`;
  const count = (attempt.callCounts.get(codecId) ?? 0) + 1;
  attempt.callCounts.set(codecId, count);
  const callId = `${codecId} ${count}`;
  if (!attempt.answers.has(callId)) attempt.unanswered.set(callId, call);
  return attempt.answers.get(callId);
}

export const codecHost = {
  run(call: CodecCall): Uint8Array | CoreError | undefined {
    if (!currentAttempt || currentAttempt.pluginNames.includes(call.name)) {
      return answerByPlugin(call);
    }
    return answerFromEarlierAttempt(currentAttempt, call);
  },

  inflate(
    input: Uint8Array,
    mostBytes: number,
    isBare: boolean,
  ): Uint8Array | CoreError | undefined {
    if (currentAttempt && !deflateModule()) currentAttempt.lacksDeflate = true;
    return inflateByPlugin(input, mostBytes, isBare);
  },
};

/** A typed array of other numbers could have the right size, and would be read as nonsense. */
function checkElementType(name: string, elements: ArrayBufferView, dtype: DataType): void {
  const className: string = (elements as Uint8Array)[Symbol.toStringTag];
  const typeName = className.replace(/^Big|Clamped|Array$/g, "").toLowerCase();
  // No typed array is named after the other data types.
  const hasTypedArray = /^(u?int\d+|float32|float64)$/.test(dtype.name);
  if (hasTypedArray && ![dtype.name, "uint8", "dataview"].includes(typeName)) {
    throw new ZarrError(
      "INVALID_VALUE",
      `the codec ${show(name)} returned a ${className} for a chunk of ${dtype.name}`,
    );
  }
}

async function runCustomCodec(call: CodecCall, modules: CodecModules): Promise<Uint8Array> {
  const { name, isEncoding } = call;
  const config = call.config ?? {};
  try {
    const entry = modules.get(name) ?? registeredCodec(name);
    const source = isInlineCodec(entry) ? entry : await loadCodecModule(name, entry);
    const codec = "fromConfig" in source ? source.fromConfig(config as never) : source;
    const method = isEncoding ? codec.encode : codec.decode;
    if (!method) {
      throw new ZarrError("UNSUPPORTED", `the codec ${show(name)} has no encode function`);
    }
    const output: unknown = await method.call(codec, call.input, config, chunkOf(call));
    if (ArrayBuffer.isView(output)) {
      const givesElements = !isEncoding && kindOf(entry) === "array-to-bytes";
      if (givesElements) checkElementType(name, output, call.dtype);
      return bytesOf(output);
    }
    if (isA(output, "ArrayBuffer")) return new Uint8Array(output);
    throw new ZarrError(
      "INVALID_VALUE",
      `the codec ${show(name)} returned ${show(output)}, not a Uint8Array`,
    );
  } catch (cause) {
    if (cause instanceof ZarrError) throw cause;
    const code = isEncoding ? "INVALID_VALUE" : "CORRUPT_CHUNK";
    throw new ZarrError(code, `${name}: ${messageOf(cause)}`, { cause });
  }
}

export interface ReplayOptions {
  pluginNames: readonly string[];
  codecModules: CodecModules;
  /** Runs one attempt, when the thread has time for it. */
  schedule(attempt: () => void): void | Promise<void>;
}

/** Runs `step`, a call into the core for one chunk, as often as its custom codecs need. */
export async function replayWithCustomCodecs(
  step: () => void,
  { pluginNames, codecModules, schedule }: ReplayOptions,
): Promise<void> {
  const answers = new Map<string, Uint8Array>();
  for (;;) {
    const attempt: Attempt = { pluginNames, answers, unanswered: new Map(), callCounts: new Map() };
    try {
      return await schedule(() => {
        currentAttempt = attempt;
        try {
          step();
        } finally {
          currentAttempt = undefined;
        }
      });
    } catch (error) {
      if (!hasCode(error, "PENDING") || attempt.lacksDeflate) throw error;
    }
    for (const [callId, call] of attempt.unanswered) {
      answers.set(callId, await runCustomCodec(call, codecModules));
    }
  }
}

// From the library's errors to zarrita's.
import { ZarrError } from "../../api/index.js";
import { V2_CODEC_PREFIX } from "../documents.js";
import {
  CodecPipelineError,
  InvalidMetadataError,
  InvalidSelectionError,
  isZarritaError,
  NotFoundError,
  UnknownCodecError,
  UnsupportedError,
} from "../errors.js";
import type { CodecMetadata } from "../types/metadata.js";
import { StoreFailure } from "./stores.js";

/** The array that an error is about. */
export interface ErrorSubject {
  path: string;
  codecs: CodecMetadata[];
}

/** The codec, as the metadata names it, that a message mentions in the way that `spell` gives. */
function codecNamedIn(message: string, codecs: CodecMetadata[], spell: (id: string) => string) {
  return codecs.find(({ name }) => message.includes(spell(name.replace(V2_CODEC_PREFIX, ""))))
    ?.name;
}

function fromUnsupported(cause: ZarrError, { codecs }: ErrorSubject): Error {
  const { message } = cause;
  const codec = codecNamedIn(message, codecs, (id) => `the codec "${id}" is not supported`);
  const error = codec ? new UnknownCodecError(codec) : new UnsupportedError(message);
  error.cause = cause;
  return error;
}

/** The error that zarrita would throw. Where it has no class for one, the `ZarrError` stays. */
export function translateError(error: unknown, subject: ErrorSubject): unknown {
  if (!(error instanceof ZarrError)) return error;
  if (error.cause instanceof StoreFailure) return error.cause.cause;
  // A codec of the application's has failed.
  if (isZarritaError(error.cause)) return error.cause;
  const { message } = error;
  const details = { path: subject.path, cause: error };
  switch (error.code) {
    case "NOT_FOUND":
      return new NotFoundError(message, details);
    case "INVALID_METADATA":
      return new InvalidMetadataError(message, details);
    case "INVALID_SELECTION":
      return new InvalidSelectionError(message, { cause: error });
    case "UNSUPPORTED":
      return fromUnsupported(error, subject);
    case "CORRUPT_CHUNK": {
      const codec = codecNamedIn(message, subject.codecs, (id) => ` ${id}: `);
      return new CodecPipelineError({ direction: "decode", codec, cause: error });
    }
    default:
      return error;
  }
}

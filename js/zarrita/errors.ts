// zarrita's errors. Their messages start as zarrita's do, because programs test for those words.

interface Cause {
  cause?: unknown;
}

/** An error without a cause should not have the property at all. */
function causeOf({ cause }: Cause): Cause | undefined {
  return cause === undefined ? undefined : { cause };
}

/** What the errors that `isZarritaError` knows have in common. */
abstract class TaggedError extends Error {
  abstract readonly _tag: string;
}

/** There is no node at the path, or it is of the other kind, which `found` then names. */
export class NotFoundError extends TaggedError {
  readonly _tag = "NotFoundError";
  override readonly name = "NotFoundError";
  readonly path: string | undefined;
  readonly found: "array" | "group" | undefined;

  constructor(what: string, details: Cause & { path?: string; found?: "array" | "group" } = {}) {
    super(`Not found: ${what}`, causeOf(details));
    this.path = details.path;
    this.found = details.found;
  }
}

/** A node's metadata is malformed, or has a data type that this API cannot give. */
export class InvalidMetadataError extends TaggedError {
  readonly _tag = "InvalidMetadataError";
  override readonly name = "InvalidMetadataError";
  readonly path: string | undefined;

  constructor(message: string, details: Cause & { path?: string } = {}) {
    super(message, causeOf(details));
    this.path = details.path;
  }
}

/** An array uses a codec that is neither built in nor in the `registry`. */
export class UnknownCodecError extends TaggedError {
  readonly _tag = "UnknownCodecError";
  override readonly name = "UnknownCodecError";
  readonly codec: string;

  constructor(codec: string) {
    super(`Unknown codec: ${codec}`);
    this.codec = codec;
  }
}

interface CodecFailure {
  direction: "encode" | "decode";
  codec?: string;
  chunkPath?: string;
  cause: unknown;
}

/** A chunk could not be decoded or encoded. Its `cause` says why. */
export class CodecPipelineError extends TaggedError {
  readonly _tag = "CodecPipelineError";
  override readonly name = "CodecPipelineError";
  readonly direction: "encode" | "decode";
  readonly codec: string | undefined;
  readonly chunkPath: string | undefined;

  constructor({ direction, codec, chunkPath, cause }: CodecFailure) {
    const means = codec ? ` via codec "${codec}"` : "";
    const place = chunkPath ? ` at ${chunkPath}` : "";
    super(`Failed to ${direction} chunk${means}${place}`, { cause });
    this.direction = direction;
    this.codec = codec;
    this.chunkPath = chunkPath;
  }
}

/** A selection does not fit the array, or a value does not fit the selection. */
export class InvalidSelectionError extends TaggedError {
  readonly _tag = "InvalidSelectionError";
  override readonly name = "InvalidSelectionError";
}

/** The library, the store or the runtime cannot do what was asked. */
export class UnsupportedError extends TaggedError {
  readonly _tag = "UnsupportedError";
  override readonly name = "UnsupportedError";
  readonly feature: string;

  constructor(feature: string) {
    super(`Unsupported: ${feature}`);
    this.feature = feature;
  }
}

/** The `cause` of a `NotFoundError` for a missing key, as in zarrita 0.5 and 0.6. */
export class KeyError extends Error {
  override readonly name: string = "KeyError";

  constructor(path: string) {
    super(`Missing key: ${path}`);
  }
}

type ZarritaError =
  | NotFoundError
  | InvalidMetadataError
  | UnknownCodecError
  | CodecPipelineError
  | InvalidSelectionError
  | UnsupportedError;

/**
 * Whether an error is one of the classes above, or with `tags`, one of those that they name.
 *
 * @example
 * if (zarr.isZarritaError(error, "NotFoundError")) console.log(error.path);
 */
export function isZarritaError<Tag extends ZarritaError["_tag"]>(
  error: unknown,
  ...tags: Tag[]
): error is Extract<ZarritaError, { _tag: Tag }> {
  return error instanceof TaggedError && (tags.length === 0 || tags.includes(error._tag as Tag));
}

/** The error for a metadata key that the store does not have. */
export function missingKey(what: string, key: string): NotFoundError {
  return new NotFoundError(what, { path: key, cause: new KeyError(key) });
}

export type ErrorCode =
  | "NOT_FOUND"
  | "ALREADY_EXISTS"
  | "INVALID_METADATA"
  | "INVALID_SELECTION"
  | "INVALID_VALUE"
  | "UNSUPPORTED"
  | "CORRUPT_CHUNK"
  | "LIMIT_EXCEEDED"
  | "STORE_FAILED"
  | "READ_ONLY"
  | "UNSAFE_WRITE";

/**
 * Every failure of this library. An abort rejects with the signal's reason instead.
 *
 * @example
 * const array = await zarr.openArray(url).catch((error) => {
 *   if (error.code !== "NOT_FOUND") throw error;
 * });
 */
export class ZarrError extends Error {
  /** For logs, since the bundle is minified. @internal */
  static override readonly name: string = "ZarrError";
  override readonly name = "ZarrError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options?.cause === undefined ? undefined : options);
    this.code = code;
  }
}

/** Puts the place in front of a `ZarrError`'s message. Anything else passes through. */
export function within(place: string, error: unknown): unknown {
  return error instanceof ZarrError
    ? new ZarrError(error.code, `${place}: ${error.message}`, error)
    : error;
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as { code?: string } | undefined)?.code ?? "");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An argument, briefly, for a message. */
export function show(value: unknown): string {
  if (typeof value === "string")
    return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (
    Array.isArray(value) &&
    value.length <= 8 &&
    value.every((item) => typeof item !== "object")
  ) {
    return `[${value.map(show).join(", ")}]`;
  }
  const kind = value.constructor?.name ?? "Object";
  return `${/^[AEIO]/.test(kind) ? "an" : "a"} ${kind}`;
}

/**
 * A store could not read a metadata key, in a way that on some servers only means that it is absent.
 * Probing goes on, and this is thrown only if nothing opens.
 */
export class PerhapsAbsent extends ZarrError {}

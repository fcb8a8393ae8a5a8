// Sends one PUT or DELETE, with or without a condition, and says what came of it.
import { sameBytes } from "../../../base/bytes.js";
import { ZarrError } from "../../../base/errors.js";
import { isMetadataKey } from "../../../base/metadata-files.js";
import { builtin } from "../../../base/platform.js";
import type { Version, VersionedBytes } from "../../store.js";
import { withoutQuery } from "../addresses.js";
import { isTransient } from "../client.js";
import { describeAnswer, errorCodeOf, isBucketMissing } from "../explanation.js";
import type { ConditionalWriteMode } from "../options.js";
import type { HttpReader } from "../reader.js";
import { GENERATION_SEPARATOR, type HttpResponse, isHtmlPage } from "../response.js";

/** The header that makes a write conditional. */
export type Condition = Record<string, string>;

export interface WriteRequest {
  key: string;
  /** Null deletes the key. */
  bytes: Uint8Array | null;
  condition?: Condition;
  signal?: AbortSignal;
}

/** The server has refused a write for good. Another attempt at the same would not help. */
export class RefusedWrite extends ZarrError {}

/** The server does not take the header of a condition. It may take the write without it. */
export class RefusedCondition extends RefusedWrite {}

/** The codes with which S3 and Azure answer 409 to the loser of a race. Others are failures. */
const RACE_CODES = ["ConditionalRequestConflict", "OperationAborted", "BlobAlreadyExists"];

/** The codes with which S3 answers 400 for a passing fault, which no condition has caused. */
const PASSING_FAULT_CODES = [
  "ExpiredToken",
  "IncompleteBody",
  "InvalidToken",
  "RequestTimeout",
  "TokenRefreshRequired",
];

/**
 * The condition that a key has the version `expected`, or with null that it does not exist. It is
 * undefined if the mode cannot express that.
 */
export function conditionFor(
  mode: ConditionalWriteMode,
  expected: string | null,
): Condition | undefined {
  if (mode === "none") return undefined;
  const [etag, generation] = expected?.split(GENERATION_SEPARATOR) ?? [];
  if (mode === "generation") {
    const wanted = expected === null ? "0" : generation;
    return wanted ? { "x-goog-if-generation-match": wanted } : undefined;
  }
  if (expected === null) return { "if-none-match": "*" };
  return { "if-match": mode === "etag" ? etag : etag.replaceAll('"', "") };
}

/** What the key holds now, or undefined if it does not exist. */
export async function readFresh(
  reader: HttpReader,
  key: string,
  signal?: AbortSignal,
): Promise<VersionedBytes | undefined> {
  let version: Version | undefined;
  const onVersion = (reported: Version): void => {
    version = reported;
  };
  const bytes = await reader.get(key, { signal, fresh: true, onVersion });
  return bytes && { bytes, version };
}

/** Whether a conditional write was refused because the key is not as it was expected to be. */
function isConflict(response: HttpResponse, condition: Condition): boolean {
  const { status } = response;
  const code = errorCodeOf(response);
  // Azure also answers 412 for a blob on which someone holds one of its own leases.
  if (status === 412) return !code?.startsWith("Lease");
  // A WebDAV server answers 409, with a page, if the folder does not exist.
  if (status === 409) return code ? RACE_CODES.includes(code) : !isHtmlPage(response);
  const expectsAbsence =
    "if-none-match" in condition || condition["x-goog-if-generation-match"] === "0";
  return status === 404 && !expectsAbsence && !isBucketMissing(response);
}

/** Throws unless the response shows that the write had its effect. */
function checkWritten(url: string, request: WriteRequest, response: HttpResponse): void {
  const method = request.bytes ? "PUT" : "DELETE";
  const { status } = response;
  // A dev server's fallback page, or a login page, must not pass for success.
  if (status === 200 && isHtmlPage(response)) {
    const answer = describeAnswer(method, url, response);
    throw new RefusedWrite("STORE_FAILED", `${answer} with an HTML page, so nothing was changed`);
  }
  const wasAlreadyDeleted = method === "DELETE" && status === 404;
  if (status < 300 || wasAlreadyDeleted) return;

  const answer = describeAnswer(method, url, response);
  const mayPass = isTransient(status) || PASSING_FAULT_CODES.includes(errorCodeOf(response) ?? "");
  if (mayPass) throw new ZarrError("STORE_FAILED", answer);
  if (request.condition && (status === 400 || status === 501)) {
    const [header] = Object.keys(request.condition);
    throw new RefusedCondition("STORE_FAILED", `${answer} when sent ${header}`);
  }
  if (status === 405 || status === 501) {
    throw new RefusedWrite("READ_ONLY", `${answer}: the server does not allow it`);
  }
  throw new RefusedWrite("STORE_FAILED", answer);
}

/**
 * Throws unless a write that was redirected has had its effect. Its status shows nothing: a login
 * service may have answered, and after a 303 `fetch` sends a GET instead.
 */
async function checkRedirectedWrite(
  reader: HttpReader,
  { key, bytes, signal }: WriteRequest,
  response: HttpResponse,
): Promise<void> {
  const url = reader.locate(key);
  const answeringUrl = withoutQuery(response.url);
  const hasSameName = answeringUrl.split("/").at(-1) === url.split("/").at(-1);
  // A GET would have brought the object.
  if (hasSameName && response.bytes.length === 0) return;
  const stored = await readFresh(reader, key, signal);
  if (bytes ? sameBytes(stored?.bytes, bytes) : !stored) return;
  throw new RefusedWrite(
    "STORE_FAILED",
    `${bytes ? "PUT" : "DELETE"} ${url} answered ${response.status} after a redirect to ` +
      `${answeringUrl}, but the change cannot be read back; a login may have expired`,
  );
}

async function send(reader: HttpReader, url: string, request: WriteRequest): Promise<HttpResponse> {
  const { key, bytes, condition, signal } = request;
  const { client } = reader;
  if (!bytes) return client.send(url, { method: "DELETE", headers: condition, signal });

  const contentType = isMetadataKey(key) ? "application/json" : "application/octet-stream";
  // Node's `fetch` gives away its copy of a buffer, and then cannot follow a redirect with it.
  // It can with a Blob, but only with its own kind, which under jsdom is not the global one.
  const NodeBlob = builtin("buffer")?.Blob;
  const body = NodeBlob ? (new NodeBlob([bytes]) as Blob) : bytes;
  const put = (): Promise<HttpResponse> => {
    const headers: Record<string, string> = { ...condition, "content-type": contentType };
    if (client.endpoint.isAzure) headers["x-ms-blob-type"] = "BlockBlob";
    return client.send(url, { method: "PUT", headers, body, bodySize: bytes.length, signal });
  };
  const wasKnownAsAzure = client.endpoint.isAzure;
  const response = await put();
  // Azure's emulator refuses such a PUT without the headers by which Azure is otherwise known.
  client.endpoint.isAzure ||= /^Azurite-Blob/.test(response.headers.get("server") ?? "");
  const lackedBlobType = response.status >= 400 && !wasKnownAsAzure && client.endpoint.isAzure;
  return lackedBlobType ? put() : response;
}

/** Sets or deletes a key. Returns false if the condition does not hold. */
export async function sendWrite(reader: HttpReader, request: WriteRequest): Promise<boolean> {
  const { key, bytes, condition, signal } = request;
  const url = reader.requestUrl(key);
  reader.client.endpoint.noteWrite();
  const response = await send(reader, url, request).finally(() => reader.forget(key));
  if (!condition || !isConflict(response, condition)) {
    checkWritten(url, request, response);
    if (response.redirected) await checkRedirectedWrite(reader, request, response);
    return true;
  }
  if (!response.retried || !bytes) return false;
  // The conflict may be with this very write, if only its response was lost.
  const stored = await readFresh(reader, key, signal);
  return sameBytes(stored?.bytes, bytes);
}

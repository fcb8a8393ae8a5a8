// Decides whether a response is the object, its absence, or a failure. Only absence becomes fill values.
import { PerhapsAbsent, ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import { type Answer, type HttpClient, shown } from "./client.js";

const opening = (bytes: Uint8Array): string => new TextDecoder().decode(bytes.subarray(0, 512));

export function claimsHtml({ headers }: Answer): boolean {
  return /html/i.test(headers.get("content-type") ?? "");
}

/** The type alone says nothing: some servers give it to every file without an extension. */
export function isPage(answer: Answer, metadata: boolean): boolean {
  const text = opening(answer.bytes);
  if (metadata) return /^\s*</.test(text);
  if (/^\s*<!doctype html/i.test(text)) return true;
  const isText = text !== "" && !answer.bytes.subarray(0, 512).some((byte) => byte < 9);
  return (
    claimsHtml(answer) && isText && (answer.redirected || /<(!--|\/?[a-z]\w*[\s>])/i.test(text))
  );
}

const lastSegment = (url: string): string | undefined => shown(url).split("/").at(-1);

export function statusError(
  method: string,
  url: string,
  { status }: Answer,
  advice = "",
): ZarrError {
  return new ZarrError("STORE_FAILED", `${method} ${shown(url)} answered ${status}${advice}`);
}

export class Absence {
  /** A metadata file that the server has really served. */
  #realMetadata: string | undefined;
  /** The last page that was checked, and whether it stands for absent keys. */
  #checked: [page: string, meansAbsent: Promise<boolean>] | undefined;

  constructor(
    private readonly client: HttpClient,
    private readonly missingStatuses: number[],
  ) {}

  /** The answer if it is the object, or undefined if there is none. Throws otherwise. */
  async judge(url: string, answer: Answer): Promise<Answer | undefined> {
    const metadata = isMetadataKey(shown(url));
    if (answer.status === 404 || this.missingStatuses.includes(answer.status)) {
      // A redirect to another name is often to a login page, whose status says nothing of the key.
      if (!answer.redirected || lastSegment(answer.url) === lastSegment(url)) return undefined;
      const message = `GET ${shown(url)} answered ${answer.status} after a redirect to ${shown(answer.url)}; a login may have expired`;
      throw metadata
        ? new PerhapsAbsent("NOT_FOUND", message)
        : new ZarrError("STORE_FAILED", message);
    }
    if (answer.status === 403) {
      const advice =
        "either access is denied, or the key is absent and the server hides that, as S3 does without list rights";
      if (metadata)
        throw new PerhapsAbsent("NOT_FOUND", `GET ${shown(url)} answered 403: ${advice}`);
      throw statusError(
        "GET",
        url,
        answer,
        `: ${advice}. If it does, use new FetchStore(url, { missingStatuses: [403] })`,
      );
    }
    if (answer.status !== 200 && answer.status !== 203) throw statusError("GET", url, answer);
    if (!isPage(answer, metadata)) {
      if (metadata) this.#realMetadata = url;
      return answer;
    }
    const page = `GET ${shown(url)} answered with an HTML page${answer.redirected ? " after a redirect" : ""}`;
    if (metadata)
      throw new PerhapsAbsent(
        "NOT_FOUND",
        `${page}, not with metadata; check the URL, and whether a login is needed`,
      );
    if (!answer.redirected && (await this.#meansAbsent(answer))) return undefined;
    throw new ZarrError("STORE_FAILED", `${page}, not with a chunk; a login may have expired`);
  }

  #meansAbsent(answer: Answer): Promise<boolean> {
    const page = new TextDecoder().decode(answer.bytes);
    if (this.#checked?.[0] !== page) {
      const verdict = this.#hasPageHabit().catch(() => false);
      this.#checked = [page, verdict];
      void verdict.then((habit) => {
        if (!habit && this.#checked?.[1] === verdict) this.#checked = undefined;
      });
    }
    return this.#checked[1];
  }

  /** Whether the server, right now, serves real metadata and gives a page for a key that cannot exist. */
  async #hasPageHabit(): Promise<boolean> {
    const real = this.#realMetadata;
    if (!real) return false;
    const impossible = real.replace(/^[^?]*/, "$&/.zarray");
    const [present, absent] = await Promise.all(
      [real, impossible].map((url) => this.client.send(url, { cache: "no-store" })),
    );
    return (
      present.status === 200 &&
      !isPage(present, true) &&
      absent.status === 200 &&
      !absent.redirected &&
      isPage(absent, true)
    );
  }
}

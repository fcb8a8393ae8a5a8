// Decides whether a response is the object, its absence, or a failure. Only absence becomes fill values.
import { PerhapsAbsent, ZarrError } from "../../errors.js";
import { isMetadataKey } from "../store.js";
import { type Answer, type HttpClient, shown } from "./client.js";

const MARKUP = /^\s*<(!doctype|!--|\?xml|(html|head|body|meta|title|link|script|style|div|form|main|h1|p)[\s>])/i;

const opening = (bytes: Uint8Array): string => new TextDecoder().decode(bytes.subarray(0, 512));

export function claimsHtml({ headers }: Answer): boolean {
  return /html/i.test(headers.get("content-type") ?? "");
}

/** The type alone says nothing: some servers give it to every file without an extension. */
function isPage(answer: Answer, metadata: boolean): boolean {
  if (metadata) return /^\s*</.test(opening(answer.bytes));
  return claimsHtml(answer) ? MARKUP.test(opening(answer.bytes)) : /^\s*<!doctype html/i.test(opening(answer.bytes));
}

export function statusError(method: string, url: string, { status }: Answer, advice = ""): ZarrError {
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

  isMissing({ status, redirected }: Answer): boolean {
    // Where a redirect leads is often a login page, whose status says nothing of the key.
    return status === 404 || (this.missingStatuses.includes(status) && (!redirected || status === 403));
  }

  /** The answer if it is the object, or undefined if there is none. Throws otherwise. */
  async judge(url: string, answer: Answer): Promise<Answer | undefined> {
    const metadata = isMetadataKey(shown(url));
    if (this.isMissing(answer)) return undefined;
    if (answer.status === 403) {
      const advice =
        "either access is denied, or the key is absent and the server hides that, as S3 does without list rights";
      if (metadata) throw new PerhapsAbsent("NOT_FOUND", `GET ${shown(url)} answered 403: ${advice}`);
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
      throw new PerhapsAbsent("NOT_FOUND", `${page}, not with metadata; check the URL, and whether a login is needed`);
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

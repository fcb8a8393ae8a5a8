// Finds out why a request got no response. A browser gives the same error for a stopped server, a
// wrong scheme and CORS, so the page asks the same server again in other ways.

import { hasCode } from "./codes.js";
import type { Explanation } from "./explain.js";

const PROBE_TIMEOUT_MS = 4000;
const LOOPBACK_HOST = /^(localhost|127\.[\d.]+|\[::1\])$/;
const CORS_HEADERS = [
  "Access-Control-Allow-Origin: *",
  "Access-Control-Allow-Headers: Range",
  "Access-Control-Expose-Headers: Content-Range, ETag",
].join("\n");
const CORS_ADVICE =
  "If the server is not yours, view it through your own machine with: npx zarr-wasm view URL. " +
  "If it is yours, have it send these headers, on 404s too:";

function firstCauseOf(error: Error): unknown {
  return error.cause instanceof Error ? firstCauseOf(error.cause) : error;
}

/** The address of the request, if the failure is that it got no response at all. */
export function unansweredUrl(error: unknown): URL | undefined {
  if (!hasCode(error, "STORE_FAILED") || !(firstCauseOf(error) instanceof TypeError))
    return undefined;
  const [, address] = /\b(?:GET|HEAD) (https?:\S+) failed:/.exec(error.message) ?? [];
  return address === undefined ? undefined : new URL(address);
}

/** With `no-cors` any response counts, also one that the page may not read. */
async function answers(url: URL, mode: RequestMode): Promise<boolean> {
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const asking = fetch(url, { method: "HEAD", mode, cache: "no-store", signal });
  const [{ status }] = await Promise.allSettled([asking]);
  return status === "fulfilled";
}

function isMixedContent({ protocol, hostname }: URL): boolean {
  return location.protocol === "https:" && protocol === "http:" && !LOOPBACK_HOST.test(hostname);
}

async function explainSilence(url: URL): Promise<Explanation> {
  const plainUrl = new URL(url.href.replace(/^https:/, "http:"));
  const mayBePlain = url.protocol === "https:" && !isMixedContent(plainUrl);
  if (mayBePlain && (await answers(plainUrl, "no-cors"))) {
    return {
      title: `${url.host} answers over http, but not over https`,
      advice: "Start the address with http://, or check the server's certificate.",
    };
  }
  if (url.origin === location.origin) {
    return { title: "The viewer's server has stopped", advice: "Start it again, and try again." };
  }
  return {
    title: `Nothing answers at ${url.host}`,
    advice: "Check the address and your connection, and that the server is running.",
  };
}

export async function diagnose(url: URL): Promise<Explanation> {
  if (isMixedContent(url)) {
    return {
      title: "A page on https may not read from http",
      advice: "Use an https address, or view it through your own machine: npx zarr-wasm view URL",
    };
  }
  if (await answers(url, "cors")) {
    const title = `A request to ${url.host} failed, although it answers now`;
    if (url.origin === location.origin) return { title };
    const advice = "Try again. If it goes on failing, the server may need to send these headers:";
    return { title, advice, snippet: CORS_HEADERS };
  }
  if (!(await answers(url, "no-cors"))) return explainSilence(url);
  const title = `${url.host} answers, but does not let other pages read from it (CORS)`;
  return { title, advice: CORS_ADVICE, snippet: CORS_HEADERS };
}

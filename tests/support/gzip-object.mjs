// A server on which one object is stored with `Content-Encoding: gzip`, as on S3 and Azure. A range
// of that object is a range of the compressed bytes.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { serveDuring } from "./server.mjs";

const CONTENT = Buffer.from(randomBytes(5000).toString("hex"));
const RANGES = [
  { offset: 0, length: 2000 },
  { offset: 100, length: 50 },
  { offset: 9000, length: 50 },
  { suffixLength: 20 },
];

/**
 * `readRanges({ url, requests })` makes each `[key, range]` request in turn of one new FetchStore,
 * and gives the text of each. `exposedHeaders` are those that a page of another origin may see.
 */
export async function checkGzipObject(t, readRanges, exposedHeaders = "*") {
  const files = new Map([
    ["/plain", CONTENT],
    ["/gzip", gzipSync(CONTENT)],
  ]);
  const server = await serveDuring(t, files, ({ key }, usual) => {
    const answer = usual();
    answer.headers["access-control-expose-headers"] = exposedHeaders;
    if (key === "/gzip" && answer.body) answer.headers["content-encoding"] = "gzip";
    return answer;
  });
  for (const range of RANGES) {
    const { offset = CONTENT.length - range.suffixLength, length = range.suffixLength } = range;
    const expected = CONTENT.toString("utf8", offset, offset + length);
    const requests = ["/plain", "/gzip", "/plain"].map((key) => [key, range]);
    assert.deepEqual(await readRanges({ url: server.url, requests }), Array(3).fill(expected));
  }
  const wholeDownloads = server.log.filter(
    ({ method, status }) => method === "GET" && status === 200,
  );
  assert.deepEqual([...new Set(wholeDownloads.map(({ key }) => key))], ["/gzip"]);
}

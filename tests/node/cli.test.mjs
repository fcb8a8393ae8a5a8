import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { root } from "../../scripts/shell.mjs";
import { count, counting, filesIn, tempFolder, values } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { startViewer } from "../support/viewer.mjs";

const CLI = join(root, "dist/cli.js");
const cli = (...args) =>
  new Promise((resolve) =>
    execFile(CLI, args, (error, out, err) => resolve({ code: error?.code ?? 0, out, err })),
  );

async function sample() {
  const path = join(tempFolder(), "in.zarr");
  await counting(
    {
      path: "a",
      shape: [6, 4],
      chunks: [2, 4],
      dimensionNames: ["t", "x"],
      attrs: { big: 2n ** 60n },
    },
    path,
  );
  await counting(
    { path: "g/b\u001b", shape: [8], chunks: [2], shards: [4], compressor: "blosc" },
    path,
  );
  return path;
}

test("help, wrong usage and failures have their exit codes, and errors one line", async () => {
  assert.match((await cli("--help")).out, /info SOURCE.*view.*rechunk SOURCE TARGET.*verify/s);
  assert.match((await cli("rechunk", "--help")).out, /--max-mem SIZE/);
  const source = await sample();
  for (const [code, message, ...args] of [
    [2, /a command is needed/],
    [2, /no command "toString"/, "toString"],
    [2, /takes SOURCE/, "info"],
    [2, /--jsno/, "info", source, "--jsno"],
    [2, /--chunks takes/, "rechunk", source, "out", "--chunks", "1,x"],
    [2, /needs --chunks/, "rechunk", source, "out"],
    [1, /NOT_FOUND/, "verify", join(source, "none")],
    [
      1,
      /smallest --max-mem .* \d+ bytes/,
      "rechunk",
      source,
      join(source, "../out"),
      "--chunks",
      "t=3",
      "--max-mem",
      "1",
    ],
    [1, /overlaps/, "rechunk", source, source, "--chunks", "t=3", "--overwrite"],
  ]) {
    const result = await cli(...args);
    assert.deepEqual(
      [result.code, result.out, result.err.split("\n").length],
      [code, "", 2],
      result.err,
    );
    assert.match(result.err, message);
  }
});

test("info prints the tree, as text and as JSON", async () => {
  const source = await sample();
  assert.deepEqual((await cli("info", source)).out.split("\n"), [
    `${source}  group, v3`,
    "├── a  (t: 6, x: 4)  int32  96 B  chunks (2, 4)  bytes, zstd",
    "└── g  group, v3",
    "    └── b\\x1b  (8)  int32  32 B  chunks (2)  shards (4)  " +
      "sharding_indexed(bytes, blosc(zstd))",
    "",
  ]);
  const [a] = JSON.parse((await cli("info", source, "--json")).out).members;
  assert.deepEqual(
    [a.path, a.shape, a.dtype, a.attrs],
    ["/a", [6, 4], "int32", { big: `${2n ** 60n}` }],
  );
});

test("rechunk plans without writing, and then writes what its options say", async () => {
  const source = join(await sample(), "a");
  const target = join(tempFolder(), "out");
  const args = [
    "rechunk",
    source,
    target,
    "--chunks",
    "-1,1",
    "--shards",
    "6,2",
    "--compressor",
    "gzip:3",
    "--max-mem",
    "1MB",
  ];
  assert.match(
    (await cli(...args, "--dry-run")).out,
    /^stage 1: to the target's objects of \(6, 2\).*\npeak memory/,
  );
  assert.ok(!existsSync(target));
  assert.match((await cli(...args)).err, /\[#{30}\] 100% 2\/2/);
  const copy = await zarr.openArray(target);
  assert.deepEqual(
    [copy.chunks, copy.shards, await values(copy)],
    [[6, 1], [6, 2], [...count(24)]],
  );
  assert.equal(copy.metadata.codecs[0].configuration.codecs[1].configuration.level, 3);
  assert.match((await cli(...args)).err, /ALREADY_EXISTS.*--overwrite/);
  await cli("rechunk", source, target, "--format", "2", "--compressor", "none", "--overwrite");
  assert.deepEqual(filesIn(target), [".zarray", ".zattrs", "0.0", "1.0", "2.0"]);
});

test("an interrupted rechunk exits with 130, and --resume finishes it", async () => {
  const source = tempFolder();
  const target = tempFolder();
  const temp = tempFolder();
  await counting({ shape: [200, 200], chunks: [200, 1] }, source);
  const args = [
    "rechunk",
    source,
    target,
    "--chunks",
    "1,200",
    "--max-mem",
    "32KB",
    "--temp",
    temp,
  ];
  const child = spawn(CLI, args);
  await once(child.stderr, "data");
  child.kill("SIGINT");
  assert.deepEqual(
    [(await once(child, "exit"))[0], (await cli("info", target)).code, filesIn(temp).length > 0],
    [130, 1, true],
  );
  assert.equal((await cli(...args, "--resume")).code, 0);
  assert.deepEqual(
    [await values(await zarr.openArray(target)), filesIn(temp)],
    [[...count(40_000)], []],
  );
});

test("verify lists every damaged chunk and document, also where keys cannot be listed", async (t) => {
  const source = await sample();
  await (await zarr.openGroup(source)).consolidate();
  assert.deepEqual(await cli("verify", source), {
    code: 0,
    out: "checked 5 objects in 2 arrays: none damaged\n",
    err: "",
  });
  for (const key of ["a/c/0/0", "a/c/2/0", "g/b\u001b/c/1"]) truncateSync(join(source, key), 9);
  const server = await serveDuring(t, onDisk({ "/": source }));
  for (const where of [source, server.url]) {
    const { code, out } = await cli("verify", where);
    assert.deepEqual(
      [code, out.match(/(?<=^CORRUPT_CHUNK: \S+\/)c\/[\d/]+/gm).sort()],
      [1, ["c/0/0", "c/1", "c/2/0"]],
    );
  }
  writeFileSync(join(source, "a/zarr.json"), "{");
  assert.match(
    (await cli("verify", source)).out,
    /^INVALID_METADATA: .*\/a\/.*\nCORRUPT_CHUNK.*\n.*2 damaged\n$/,
  );
});

test("view serves its store read-only, with ranges, and nothing else", async (t) => {
  const source = await sample();
  writeFileSync(join(source, "../secret"), "secret");
  symlinkSync(join(source, "../secret"), join(source, "link"));
  symlinkSync(join(source, ".."), join(source, "up"));
  const { hostname, port } = new URL(await startViewer(t, [source]));
  const ask = async (path, options) => {
    const [response] = await once(request({ hostname, port, path, ...options }).end(), "response");
    return [
      response.statusCode,
      Buffer.concat(await response.toArray()),
      response.headers["content-range"],
    ];
  };
  const chunk = readFileSync(join(source, "a/c/0/0"));
  assert.deepEqual([hostname, await ask("/store/a/c/0/0")], ["127.0.0.1", [200, chunk, undefined]]);
  for (const [range, start, end] of [
    ["2-5", 2, 6],
    ["4-", 4, chunk.length],
    ["-3", chunk.length - 3, chunk.length],
    ["1-999", 1, chunk.length],
  ])
    assert.deepEqual(await ask("/store/a/c/0/0", { headers: { range: `bytes=${range}` } }), [
      206,
      chunk.subarray(start, end),
      `bytes ${start}-${end - 1}/${chunk.length}`,
    ]);
  for (const [status, path, options] of [
    [416, "/store/a/c/0/0", { headers: { range: "bytes=999-" } }],
    [404, "/store/a/c/9/9"],
    [404, "/store/a"],
    [400, "/store/../secret"],
    [400, "/store/%2e%2e%2fsecret"],
    [400, "/../cli.js"],
    [400, "/store/%"],
    [403, "/store/link"],
    [403, "/store/up/secret"],
    [403, "/store/up/?list"],
    [403, "/store/zarr.json", { headers: { host: "elsewhere.test" } }],
    [405, "/store/zarr.json", { method: "DELETE" }],
  ])
    assert.equal((await ask(path, options))[0], status, path);
});

test("a URL's query, which may be a signature, is never printed", async (t) => {
  const { url } = await serveDuring(t, new Map());
  const target = `${url}/copy?sig=secret`;
  const written = await cli("rechunk", join(await sample(), "a"), target, "--chunks", "3,2");
  const described = await cli("info", target);
  for (const { code, out, err } of [written, described]) {
    assert.equal(code, 0, err);
    assert.ok(out.includes(`${url}/copy`));
    assert.doesNotMatch(out + err, /secret/);
  }
});

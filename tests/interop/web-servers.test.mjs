// Against Python's http.server, nginx and Apache, each serving the same folder on loopback.
import assert from "node:assert/strict";
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import * as zarr from "zarr-wasm";
import { python } from "../../scripts/python.mjs";
import { apachePaths, nginxPath } from "../../scripts/test-servers.mjs";
import { counting, refuses, tempFolder, values } from "../support/kit.mjs";
import { startServer } from "../support/local-servers.mjs";
import { checkWritersInTurn } from "../support/parallel-writers.mjs";

const ARRAY_NAMES = ["a", `b & <c>"'`, "d#%41?é+", "e:f", "long".repeat(20)];
const GROUP = "my data & é.zarr";

const folder = tempFolder();
const site = join(folder, "site");
// Apache serves as another user, if it is started as root.
chmodSync(folder, 0o755);
for (const zarrFormat of [2, 3]) {
  const path = join(site, `v${zarrFormat}`, GROUP);
  const store = new zarr.FileSystemStore(path);
  for (const name of [...ARRAY_NAMES, "sub/inner"]) {
    await counting({ path: name, shape: [4], chunks: [1], zarrFormat }, store);
  }
  mkdirSync(join(path, "not a node"));
  symlinkSync("a", join(path, "link"));
}

function writeConfig(name, text) {
  const path = join(folder, name);
  writeFileSync(path, text);
  return path;
}

function nginxArgs(port) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${folder}/${name};`,
  );
  const config = `daemon off; master_process off; pid ${folder}/nginx.pid; events {}
    http { access_log off; ${temporary.join(" ")}
      server { listen 127.0.0.1:${port}; root ${site}; autoindex on;
        location /dav/ { dav_methods PUT DELETE; create_full_put_path on; } } }`;
  return ["-e", "stderr", "-c", writeConfig("nginx.conf", config)];
}

const apache = apachePaths();

const apacheArgs = (indexOptions) => (port) => {
  const modules = ["mpm_event", "authz_core", "dir", "autoindex", "mime"].map(
    (name) => `LoadModule ${name}_module ${apache.modules}/mod_${name}.so`,
  );
  const config = `${modules.join("\n")}
    ServerName localhost
    Listen 127.0.0.1:${port}
    PidFile ${folder}/apache-${port}.pid
    ErrorLog ${folder}/apache-${port}.log
    TypesConfig /dev/null
    User nobody
    Group nogroup
    DocumentRoot ${site}
    Options Indexes FollowSymLinks
    IndexOptions ${indexOptions}\n`;
  return ["-X", "-d", folder, "-f", writeConfig(`apache-${port}.conf`, config)];
};

const pythonArgs = (port) => ["-m", "http.server", "-b", "127.0.0.1", "-d", site, String(port)];

const origins = {
  "http.server": await startServer(python(), pythonArgs),
  nginx: await startServer(nginxPath(), nginxArgs),
  Apache: await startServer(apache.program, apacheArgs("Charset=UTF-8")),
  "Apache with tables": await startServer(apache.program, apacheArgs("FancyIndexing HTMLTable")),
};

for (const [name, origin] of Object.entries(origins)) {
  describe(name, () => {
    const urlOf = (zarrFormat) => `${origin}/v${zarrFormat}/${encodeURIComponent(GROUP)}`;

    test("gives a group's members by its folder index", async () => {
      const arrays = [...ARRAY_NAMES, "link"].sort().map((name) => ({ name, kind: "array" }));
      for (const url of [urlOf(2), urlOf(3), `${urlOf(3)}?token=a/b`]) {
        const group = await zarr.openGroup(url);
        assert.deepEqual(await group.members(), [...arrays, { name: "sub", kind: "group" }]);
        const sub = await group.openGroup("sub");
        assert.deepEqual(await sub.members(), [{ name: "inner", kind: "array" }]);
      }
    });

    test("has no listing that could show a chunk to be absent", async () => {
      const store = new zarr.FetchStore(urlOf(3));
      for (const options of [{}, { shallow: true }, { allowIncomplete: true }]) {
        await refuses(store.list("/a/c/", options).next(), "UNSUPPORTED");
      }
    });

    test("is exported and copied with all members and chunks", async () => {
      const zip = await new Response(await zarr.exportZip(urlOf(2))).arrayBuffer();
      const copied = new Map();
      await zarr.copy(urlOf(2), copied, { onWarning() {} });
      for (const store of [new zarr.ZipStore(zip), copied]) {
        for (const path of [...ARRAY_NAMES, "sub/inner"]) {
          assert.deepEqual(await values(await zarr.openArray(store, { path })), [0, 1, 2, 3]);
        }
      }
    });
  });
}

test("nginx's WebDAV is found to ignore conditions, and takes one writer at a time", async () => {
  const open = () => new zarr.FetchStore(`${origins.nginx}/dav/data.zarr`);
  const { mode, reason } = await open().checkConditionalWrites();
  assert.deepEqual([mode, reason], ["none", "it ignores if-match"]);
  await checkWritersInTurn(open);
});

test("a server that takes no writes is READ_ONLY, in its own words", async () => {
  for (const [origin, words] of [
    [origins["http.server"], /501 \(Error response\)/],
    [origins.nginx, /405 \(405 Not Allowed\)/],
    [origins.Apache, /405 \(405 Method Not Allowed\)/],
  ]) {
    await refuses(zarr.createGroup(`${origin}/new.zarr`), "READ_ONLY", words);
  }
});

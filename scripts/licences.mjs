// The notices of the code that the package carries inside it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ask, root } from "./shell.mjs";
import { TARGET, toolchain } from "./toolchain.mjs";

/**
 * @param {string} title
 * @param {string} folder
 */
function notice(title, folder) {
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name),
  );
  // Where there is a choice of licence, MIT is taken.
  const mit = files.filter(({ name }) => /mit/i.test(name));
  return [
    `== ${title} ==`,
    ...(mit.length > 0 ? mit : files).map(({ name }) => readFileSync(join(folder, name), "utf8")),
  ].join("\n\n");
}

/** @param {string[]} names npm packages. */
export function packageNotices(names) {
  return names.map((name) => notice(name, join(root, "node_modules", name))).join("\n\n");
}

export function thirdPartyLicences() {
  const [env, options] = [toolchain(), ["--locked", "--all-features"]];
  const tree = ask(
    "cargo",
    ["tree", ...options, "--target", TARGET, "--edges", "normal,no-proc-macro", "--prefix", "none"],
    env,
  );
  const metadata = ask(
    "cargo",
    ["metadata", ...options, "--format-version", "1", "--filter-platform", TARGET],
    env,
  );
  if (!tree || !metadata) throw new Error("cargo could not list the crate's dependencies");
  /** @type {{ name: string, version: string, license: string, source: string | null, manifest_path: string }[]} */
  const crates = JSON.parse(metadata).packages;
  const linked = crates.filter(
    ({ name, version, source }) => source && `\n${tree}`.includes(`\n${name} v${version}`),
  );
  const notices = linked.map((crate) =>
    notice(`${crate.name} ${crate.version} (${crate.license})`, dirname(crate.manifest_path)),
  );
  return [...notices, packageNotices(["client-zip", "fflate"])].join("\n\n");
}

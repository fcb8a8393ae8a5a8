// Takes the place of compile.ts in the entry for Cloudflare Workers, which may not compile wasm
// while they run. They import `.wasm` files instead, and get modules that are already compiled.

export function compileEmbedded(module: WebAssembly.Module): WebAssembly.Module {
  return module;
}

export async function compileDownloaded<Glue>(
  wasmImport: Promise<{ default: WebAssembly.Module }>,
  glueImport: Promise<{ default: () => Glue }>,
): Promise<{ module: WebAssembly.Module; createGlue: () => Glue }> {
  const [wasm, glue] = await Promise.all([wasmImport, glueImport]);
  return { module: wasm.default, createGlue: glue.default };
}

// Starts Python in a web worker, from files that the page has downloaded.

import { importSource } from "./import_source.js";

const PACKAGES = ["libraries.zip", "batchscope.zip"];

// `files` has the bytes of each file, by name.
export async function startPyodide(files) {
  const { loadPyodide } = await importSource(files["pyodide.mjs"]);
  const { default: createPyodideModule } = await importSource(files["pyodide.asm.mjs"]);
  // Pyodide asks for its other files by URL, and gets them from memory.
  self.fetch = async (url) =>
    new Response(files[String(url).split("/").at(-1)], {
      headers: { "Content-Type": "application/wasm" },
    });
  const pyodide = await loadPyodide({ indexURL: location.origin, createPyodideModule });
  for (const name of PACKAGES) pyodide.unpackArchive(files[name], "zip");
  return pyodide;
}

// Starts Python in a web worker, from files that the page has downloaded.

const PACKAGES = ["libraries.zip", "batchscope.zip"];

const importBytes = (bytes) =>
  import(URL.createObjectURL(new Blob([bytes], { type: "text/javascript" })));

// `files` has the bytes of each file, by name.
export async function startPyodide(files) {
  const { loadPyodide } = await importBytes(files["pyodide.mjs"]);
  const { default: createPyodideModule } = await importBytes(files["pyodide.asm.mjs"]);
  // Pyodide asks for its other files by URL, and gets them from memory.
  self.fetch = async (url) =>
    new Response(files[String(url).split("/").at(-1)], {
      headers: { "Content-Type": "application/wasm" },
    });
  const pyodide = await loadPyodide({ indexURL: location.origin, createPyodideModule });
  for (const name of PACKAGES) pyodide.unpackArchive(files[name], "zip");
  return pyodide;
}

// Runs bytecode.py in Pyodide. Both are in the folder that is given, with the archives to compile.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
const { loadPyodide } = await import(pathToFileURL(join(folder, "package", "pyodide.mjs")));
// With these, Python writes the same bytecode each time, and leaves out its columns' numbers.
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/archives", folder);
pyodide.runPython(readFileSync(join(folder, "bytecode.py"), "utf-8"));
pyodide.runPython("compile_archives('/archives')");

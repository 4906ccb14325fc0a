// The live site's own files, which live/build.py has written.

export const MANIFEST = JSON.parse(document.getElementById("manifest").textContent);

// The query is the build's version.
export const siteFile = (name) => new URL(name + new URL(import.meta.url).search, import.meta.url);

export async function fetchPacked(name) {
  const response = await fetch(siteFile(name));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).json();
}

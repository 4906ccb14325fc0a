// Downloads the files of the Python runtime, which are compressed with gzip.

// `sizes` has each file's length in bytes, and `report` gets the share that has arrived.
export async function downloadRuntime(sizes, urlOf, report) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  let arrived = 0;
  const count = (chunk, controller) => {
    arrived += chunk.length;
    report(arrived / total);
    controller.enqueue(chunk);
  };
  const download = async (name) => {
    const response = await fetch(urlOf(name), { priority: "low" });
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    const counted = response.body.pipeThrough(new TransformStream({ transform: count }));
    const whole = new Response(counted.pipeThrough(new DecompressionStream("gzip")));
    return [name.replace(/\.bin$/, ""), await whole.arrayBuffer()];
  };
  return Object.fromEntries(await Promise.all(Object.keys(sizes).map(download)));
}

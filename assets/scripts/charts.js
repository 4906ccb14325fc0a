// Draws Python's charts with Vega, which is loaded only when the first one is needed.

import { element } from "./dom.js";
import { importSource } from "./import_source.js";
import { resultOf } from "./jobs.js";

const loading = new Map();

// A failure is not remembered, so that the next chart tries again.
function once(key, load) {
  if (!loading.has(key)) {
    loading.set(key, load());
    loading.get(key).catch(() => loading.delete(key));
  }
  return loading.get(key);
}

async function loadVega() {
  if (window.vegaEmbed) return;
  const { script } = await resultOf({ name: "vega", address: "mixing" });
  await importSource(script);
}

export async function loadTemplates(lang) {
  const request = { name: "templates", address: `mixing?lang=${lang}` };
  const loads = [once(lang, () => resultOf(request)), once("vega", loadVega)];
  return (await Promise.all(loads))[0].templates;
}

// A chart takes the height of its box if the styles give that one, and otherwise its own.
async function drawChart(plot) {
  const { spec, clientWidth: width, clientHeight: height } = plot;
  const { fontFamily: font, contain } = getComputedStyle(plot);
  const size = contain === "size" ? { width, height } : { width };
  if (!width || (plot.drawn?.spec === spec && plot.drawn.size === JSON.stringify(size))) return;
  const drawn = { spec, size: JSON.stringify(size) };
  plot.drawn = drawn;
  const autosize = { ...spec.autosize, ...(size.height && { type: "fit" }) };
  const whole = { ...spec, ...size, autosize, config: { ...spec.config, font } };
  // The old chart stays until the new one is whole.
  const node = element("div");
  const options = { actions: false, defaultStyle: false, renderer: "svg" };
  const { finalize } = await window.vegaEmbed(node, whole, options);
  if (plot.drawn !== drawn) return finalize();
  plot.finalize?.();
  Object.assign(plot, { finalize }).replaceChildren(node);
}

const resized = new ResizeObserver((entries) => {
  for (const { target } of entries) requestAnimationFrame(() => drawChart(target));
});

export async function drawCharts(node, charts, lang) {
  const templates = await loadTemplates(lang);
  if (node.contents !== charts) return;
  while (node.children.length > charts.length) node.lastChild.remove();
  const drawing = charts.map(({ template, title, filling }, index) => {
    if (!node.children[index]) {
      const plot = element("div", { className: "plot" });
      node.append(element("div", { className: "chart" }, element("h3"), plot));
      resized.observe(plot);
    }
    const [heading, plot] = node.children[index].children;
    Object.assign(heading, { textContent: title, hidden: !title });
    plot.spec = { ...templates[template], ...filling };
    return plot;
  });
  await Promise.all(drawing.map(drawChart));
}

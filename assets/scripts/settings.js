// Puts the controls of settings into a node of a page.

import { element, refill } from "./dom.js";
import { withTip } from "./terms.js";
import { queryOf } from "./url.js";
import { WIDGETS } from "./widgets.js";

const identityOf = ({ name, help, options }) => JSON.stringify([name, help, options]);

// Those that are there already only get their values.
export function fillSettings(page, node, controls) {
  refill(node, controls.map(identityOf), () => {
    const kept = (control) => [...node.children].find((old) => old.key === identityOf(control));
    const rows = controls.map((control) => kept(control) ?? buildControl(page, control));
    for (const old of [...node.children]) if (!rows.includes(old)) old.remove();
    // A control that is moved would lose the focus, so only new ones are inserted.
    for (const [index, row] of rows.entries()) {
      if (node.children[index] !== row) node.insertBefore(row, node.children[index] ?? null);
    }
  });
  for (const [index, { value }] of controls.entries()) node.children[index].showValue(value);
}

function buildControl(page, control) {
  const { name, label, help, kind, within } = control;
  let value;
  const commit = (chosen) => {
    const isNew = chosen !== value;
    value = chosen;
    show(value);
    if (isNew) page.requests.change(parametersOf(page, name, value, within));
  };
  const [widget, show] = WIDGETS[kind](control, commit, page);
  const title = element(label === name ? "code" : "span", { tabIndex: -1 }, label);
  const showValue = (shown) => {
    // An answer to another change must not erase what is being typed here.
    if (shown === value) return;
    value = shown;
    show(value);
  };
  const row = element("div", { className: "control" }, withTip(title, help), widget);
  row.dataset.setting = name;
  return Object.assign(row, { key: identityOf(control), showValue });
}

// The costs of a pasted program's stages share one parameter, in which the last entry counts.
function parametersOf({ requests }, name, value, within) {
  if (!within) return { [name]: value };
  const entries = queryOf(requests.wanted.link).get(within);
  return { [within]: [entries, `${name}:${value}`].filter(Boolean).join(",") };
}

// One widget for each kind of setting. It calls `commit` with a value as a link writes it, and
// returns its nodes with a function that shows such a value.

import { button, element } from "./dom.js";
import { showTip } from "./terms.js";

const NONE = "none";

function stepper({ label, low, high, none, accepts }, commit, { root, data: { words } }) {
  let value;
  const input = element("input", { type: "text", inputMode: "numeric", ariaLabel: label });
  const neighbour = (offset) => {
    if (value === NONE) return offset > 0 ? String(low) : null;
    const number = Number(value) + offset;
    if (number < low) return none ? NONE : null;
    return number > high ? null : String(number);
  };
  const step = (offset) => neighbour(offset) && commit(neighbour(offset));
  const [less, more] = [button("−", () => step(-1)), button("+", () => step(1))];
  less.ariaLabel = words.less.replace("{name}", label);
  more.ariaLabel = words.greater.replace("{name}", label);

  function show(shown) {
    value = shown;
    input.defaultValue = input.value = value === NONE ? none : value;
    input.ariaInvalid = false;
    // A disabled button would drop the focus, and with it the player's keys.
    less.ariaDisabled = !neighbour(-1);
    more.ariaDisabled = !neighbour(1);
  }

  function accept() {
    // A Chinese keyboard may give full-width digits.
    const typed = input.value.normalize("NFKC").trim().toLowerCase();
    const isNone = none && ["", NONE, none.toLowerCase()].includes(typed);
    const fits = /^\d+$/.test(typed) && low <= Number(typed) && Number(typed) <= high;
    if (isNone || fits) commit(isNone ? NONE : String(Number(typed)));
    else {
      input.ariaInvalid = true;
      // Leaving the field hides the tip, so this one comes after that.
      setTimeout(() => showTip(root, input, accepts));
    }
    return isNone || fits;
  }

  input.style.width = `${Math.min(6, Math.max(String(high).length, none.length, 2)) + 1}ch`;
  input.onfocus = () => input.select();
  input.onchange = accept;
  input.onkeydown = (event) => {
    if (event.key === "Enter" && accept()) root.focus({ preventScroll: true });
    if (event.key === "Escape") show(value);
    const offset = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!offset) return;
    event.preventDefault();
    step(offset);
  };
  return [element("span", { className: "stepper" }, less, input, more), show];
}

function toggle({ label }, commit) {
  const input = element("input", { type: "checkbox", role: "switch", ariaLabel: label });
  const state = element("code");
  input.onchange = () => commit(String(input.checked));
  const show = (value) => {
    input.checked = value === "true";
    state.textContent = input.checked ? "True" : "False";
  };
  return [element("label", { className: "switch" }, input, state), show];
}

function choice({ label, options }, commit) {
  const node = element("span", { className: "choice", role: "group", ariaLabel: label });
  for (const [value, title] of Object.entries(options)) {
    node.append(
      Object.assign(
        button(title, () => commit(value)),
        { value },
      ),
    );
  }
  const show = (value) => {
    for (const option of node.children) option.ariaPressed = option.value === value;
  };
  return [node, show];
}

// The stages as chips: the arrows between them swap neighbours, and a menu adds one.
function order({ label, options }, commit, { root, data: { words } }) {
  const node = element("span", { className: "order", role: "group", ariaLabel: label });
  const set = (stages) => {
    root.focus({ preventScroll: true }); // The button that had the focus is about to go.
    commit(stages.join(",") || NONE);
  };
  const labelled = (text, title, stages, className) =>
    Object.assign(
      button(text, () => set(stages), className),
      { title, ariaLabel: title },
    );

  function show(value) {
    const stages = value === NONE ? [] : value.split(",");
    const chips = stages.flatMap((stage, index) => {
      const swapped = stages.toSpliced(index - 1, 2, stage, stages[index - 1]);
      const remove = words.remove.replace("{name}", options[stage]);
      return [
        ...(index ? [labelled("⇄", words.swap, swapped, "swap")] : []),
        element("code", {}, options[stage], labelled("×", remove, stages.toSpliced(index, 1))),
      ];
    });
    const unused = Object.keys(options).filter((stage) => !stages.includes(stage));
    const menu = element("select", { ariaLabel: words.add, hidden: !unused.length });
    menu.append(new Option(`+ ${words.add}`), ...unused.map((s) => new Option(options[s], s)));
    menu.onchange = () => set([...stages, menu.value]);
    node.replaceChildren(...chips, menu);
  }
  return [node, show];
}

export const WIDGETS = { Number: stepper, Flag: toggle, OneOf: choice, Order: order };

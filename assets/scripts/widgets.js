// One widget for each kind of setting. It calls `commit` with a value as a link writes it, and
// returns its nodes with a function that shows such a value.

import { button, element } from "./dom.js";
import { showTip } from "./terms.js";

const NONE = "none";

// The buttons of a cost move between these values, times a power of ten.
const ROUND_COSTS = [1, 1.5, 2, 3, 4, 5, 6, 8];
const COSTS = [
  0,
  ...[0.1, 1, 10, 100, 1e3, 1e4].flatMap((unit) => ROUND_COSTS.map((n) => n * unit)),
];

// These two return the number that was typed, or NaN.
function wholeNumberIn(typed) {
  return /^(\d+|\d{1,3}([, _]\d{3})+)$/.test(typed) ? Number(typed.replace(/\D/g, "")) : NaN;
}

// A comma before three digits could separate thousands or decimals, so it is not accepted.
function millisecondsIn(typed) {
  const [, number, unit] = /^(\d*[.,]?\d+) ?(ms|s)?$/.exec(typed) ?? [];
  return Number(number?.replace(/,(?!\d{3}$)/, ".")) * (unit === "s" ? 1000 : 1);
}

const nextWhole = (number, offset) => number + offset;
const nextAmong = (stops) => (number, offset) =>
  offset > 0
    ? stops.find((stop) => stop > number + 1e-9)
    : stops.findLast((stop) => stop < number - 1e-9);
// A Chinese character is about as wide as two digits.
const columns = (text) => text.replace(/\p{sc=Han}/gu, "00").length;
const written = (number) => String(Number(number.toFixed(6)));

// A setting with `stops` moves between those, and its numbers are long enough to need commas.
function stepper(control, commit, { root, data: { words } }) {
  const { kind, label, low, high, none, accepts, stops } = control;
  let value;
  const isCost = kind === "Cost";
  const next = isCost ? nextAmong(COSTS) : stops ? nextAmong(stops) : nextWhole;
  const inputMode = isCost ? "decimal" : "numeric";
  const input = element("input", { type: "text", inputMode, ariaLabel: label });
  const neighbour = (offset) => {
    if (value === NONE) return offset > 0 ? String(low) : null;
    const number = next(Number(value), offset);
    if (number < low) return none ? NONE : null;
    return number <= high ? written(number) : null;
  };
  const step = (offset) => neighbour(offset) && commit(neighbour(offset));
  const [less, more] = [button("−", () => step(-1)), button("+", () => step(1))];
  less.ariaLabel = words.less.replace("{name}", label);
  more.ariaLabel = words.greater.replace("{name}", label);

  function show(shown) {
    value = shown;
    const number = stops ? Number(value).toLocaleString("en") : value;
    input.defaultValue = input.value = value === NONE ? none : number;
    input.ariaInvalid = false;
    const most = stops ? 9 : isCost || high > 1e6 ? 4 : 6;
    const usual = Math.min(most, Math.max(String(high).length, 2));
    input.style.width = `${Math.max(usual, columns(none ?? ""), columns(input.value)) + 1}ch`;
    // A disabled button would drop the focus, and with it the player's keys.
    less.ariaDisabled = !neighbour(-1);
    more.ariaDisabled = !neighbour(1);
  }

  function accept() {
    // A Chinese keyboard may give full-width digits.
    const typed = input.value.normalize("NFKC").trim().toLowerCase();
    const isNone = none && ["", NONE, none.toLowerCase()].includes(typed);
    const number = (isCost ? millisecondsIn : wholeNumberIn)(typed);
    const fits = low <= number && number <= high;
    if (isNone || fits) commit(isNone ? NONE : written(number));
    else {
      input.ariaInvalid = true;
      // Leaving the field hides the tip, so this one comes after that.
      setTimeout(() => showTip(root, input, accepts));
    }
    return isNone || fits;
  }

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
  const unit = isCost || control.unit ? [element("small", {}, control.unit ?? "ms")] : [];
  return [element("span", { className: "stepper" }, less, input, ...unit, more), show];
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

function menu({ label, options }, commit) {
  const entries = options.map(([value, title]) => new Option(title, value));
  const node = element(
    "select",
    { ariaLabel: label, onchange: () => commit(node.value) },
    ...entries,
  );
  return [node, (value) => (node.value = value)];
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
    const adder = element("select", { ariaLabel: words.add, hidden: !unused.length });
    adder.append(new Option(`+ ${words.add}`), ...unused.map((s) => new Option(options[s], s)));
    adder.onchange = () => set([...stages, adder.value]);
    node.replaceChildren(...chips, adder);
  }
  return [node, show];
}

export const WIDGETS = {
  Number: stepper,
  Cost: stepper,
  Flag: toggle,
  OneOf: choice,
  Menu: menu,
  Order: order,
};

// Lets the learner make the scheduler's choices, with buttons below the diagram and outlines on it.

import { button, element } from "./dom.js";

const firstChoiceFrom = (scene, start) =>
  Object.keys(scene.menus)
    .map(Number)
    .find((step) => step >= start);

// A learner who has just taken control should not have to look for the first choice.
export function jumpToChoice(player) {
  const step = firstChoiceFrom(player.scene, player.step);
  if (player.data.manual && step !== undefined) player.jump(step);
}

function addOutline(svg, [x, y, width, height], onclick) {
  const bounds = `x="${x - 3}" y="${y - 3}" width="${width + 6}" height="${height + 6}"`;
  svg.insertAdjacentHTML("beforeend", `<rect class="option-area" ${bounds} rx="10"/>`);
  svg.lastElementChild.onclick = onclick;
}

export function showChooser(player) {
  const { root, find, scene, step, diagram } = player;
  const { manual, words } = player.data;
  const { goal, judged } = player.panels.challenge ?? player.data;
  const box = find(".chooser");
  const hadFocus = box.contains(box.getRootNode().activeElement);
  for (const outline of diagram.svg.querySelectorAll(".option-area")) outline.remove();
  box.hidden = !manual;
  if (!manual) return;
  const menu = scene.menus[step];
  const next = firstChoiceFrom(scene, step + 1);
  const buttons = (menu?.options ?? []).map(({ label, classes, answer, area }) => {
    const onclick = () => player.requests.choose(menu.index, answer);
    if (area.length && answer !== null) addOutline(diagram.svg, area, onclick);
    return element("button", {
      textContent: label,
      className: classes,
      disabled: answer === null,
      onclick,
    });
  });
  if (!menu && next !== undefined) buttons.push(button(words.next_choice, () => player.jump(next)));
  const prompt = words[menu?.kind ?? (next === undefined ? "no_more_choices" : "no_choice")];
  box.ariaLabel = prompt;
  box.firstElementChild.textContent = prompt;
  box.querySelector("div").replaceChildren(...buttons);
  box.querySelector("b").textContent = step >= judged?.step ? judged.goal : (goal ?? "");
  if (hadFocus) (box.querySelector("button:enabled") ?? root).focus({ preventScroll: true });
}

// Lets the learner take the scheduler's place: buttons below the stage, and rings on it.

class Chooser {
  constructor(player) {
    Object.assign(this, { player, box: player.find(".chooser") });
  }

  // Somebody who has just taken over should not have to look for the first choice.
  seek() {
    const { player } = this;
    const next = Object.keys(player.scene.offers).map(Number).find((step) => step >= player.step);
    if (player.data.manual && next !== undefined) player.jump(next);
  }

  show(step) {
    const { box, player } = this;
    const { manual, words } = player.data;
    const { offers } = player.scene;
    const stage = player.find(".stage");
    const hadFocus = box.contains(box.getRootNode().activeElement);
    for (const ring of stage.querySelectorAll(".offer")) ring.remove();
    box.hidden = !manual;
    if (!manual) return;
    const offer = offers[step];
    const next = Object.keys(offers).map(Number).find((later) => later > step);
    const buttons = (offer?.options ?? []).map(({ label, look, answer, area }) => {
      const onclick = () => player.ask({ do: "choose", step, index: offer.index, answer });
      if (area.length && answer !== null) {
        const [x, y, width, height] = area;
        const shape = `<rect class="offer" x="${x - 3}" y="${y - 3}" width="${width + 6}" height="${height + 6}" rx="10"/>`;
        stage.insertAdjacentHTML("beforeend", shape);
        stage.lastElementChild.onclick = onclick;
      }
      return element("button", { textContent: label, className: look, disabled: answer === null, onclick });
    });
    if (!offer && next !== undefined) {
      buttons.push(element("button", { textContent: words.next_choice, onclick: () => player.jump(next) }));
    }
    box.ariaLabel = box.firstElementChild.textContent = words[offer?.kind ?? (next === undefined ? "no_more_choices" : "no_choice")];
    box.querySelector("div").replaceChildren(...buttons);
    const { goal, judged } = player.data;
    box.querySelector("b").textContent = step >= judged?.step ? judged.goal : (goal ?? "");
    if (hadFocus) (box.querySelector("button:enabled") ?? player.root).focus({ preventScroll: true });
  }
}

// Lists the parts of a lesson that are outside the window, or that do not show all they hold.

export default (root) => {
  const faults = [];
  // The picture of a hang pushes the lower row down.
  const hangs = root.querySelector(".hang").checkVisibility();
  const lower = hangs ? [] : [".what-if", "[data-program]", "[data-output]"];
  for (const name of [".guide", "[data-stage]", ".narration", ".transport", ...lower]) {
    const { top, right, bottom } = root.querySelector(name).getBoundingClientRect();
    if (top < 0 || right > innerWidth || bottom > innerHeight) faults.push(`${name} is outside`);
  }
  for (const name of [".outline", ".viewer", ".viewer > .scroll", ".rows"]) {
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = root.querySelector(name);
    const hidden = Math.max(scrollWidth - clientWidth, scrollHeight - clientHeight);
    if (hidden > 1) faults.push(`${name} hides ${hidden} px`);
  }
  return faults;
};

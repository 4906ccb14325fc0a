// Lists the parts of a lesson that are outside the window, or that do not show all they hold.

export default (root) => {
  const faults = [];
  // The explanation of a failure adds its own height above the lower row.
  const hasFailed = !root.matches(".stageless") && !root.querySelector(".failure").hidden;
  const lower = hasFailed ? [] : [".what-if", "[data-program]", "[data-output]"];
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

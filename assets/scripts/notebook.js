// Fits an offline page to the notebook whose frame it is in.

export function fitToNotebook() {
  // A viewer may keep the frame from reaching its page, and then both the picture and it show.
  if (!frameElement) return;
  const { style } = document.documentElement;
  const { body } = frameElement.ownerDocument;
  const followTheme = () => {
    const scheme = { true: "light", false: "dark" }[body.dataset.jpThemeLight];
    style.setProperty("--notebook-scheme", scheme ?? "light dark");
  };
  frameElement.previousElementSibling.style.display = "none";
  followTheme();
  new MutationObserver(followTheme).observe(body, { attributeFilter: ["data-jp-theme-light"] });
  new ResizeObserver(() => {
    frameElement.style.height = `${Math.ceil(document.body.getBoundingClientRect().height)}px`;
  }).observe(document.body);
}

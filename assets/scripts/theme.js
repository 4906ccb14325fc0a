// Gives Streamlit the theme that the link asks for. Its menu, which page.css hides, is the only way.

const MENU_ITEMS = { light: "Light", dark: "Dark" };
const RETRY_MS = 50;

const byTestId = (id) => document.querySelector(`[data-testid="${id}"]`);

export default function mount({ data: { theme } }) {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const isShown = getComputedStyle(byTestId("stApp")).colorScheme === (theme ?? system);
  if (isShown) return undefined;
  const timer = setInterval(() => {
    const item = byTestId(`stMainMenuItem-theme-${MENU_ITEMS[theme] ?? "System"}`);
    const menu = byTestId("stMainMenuButton");
    if (!item && menu?.ariaExpanded !== "true") menu?.click();
    if (!item) return;
    clearInterval(timer);
    item.click();
    if (menu.ariaExpanded === "true") menu.click();
  }, RETRY_MS);
  return () => clearInterval(timer);
}

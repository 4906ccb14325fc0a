// The dialog that exports what the page shows. Python writes its form.

import { closeOnClick } from "./dom.js";
import { Panel } from "./panel.js";
import { addressOf } from "./url.js";

export class ExportDialog {
  constructor(page, dialog) {
    Object.assign(this, { page, dialog });
    this.panel = new Panel(page, "export", dialog.querySelector("form"), () => this.showPreview());
    closeOnClick(dialog);
    dialog.onclose = () => dialog.open || this.panel.close();
  }

  // Without a `figure`, it offers the first that the page has.
  open(figure = "") {
    const { page, dialog, panel } = this;
    const { link, options, words } = page.data;
    // The dialog exports one step, so the player must stay on it.
    page.transport?.pause();
    dialog.querySelector("h2").textContent = dialog.ariaLabel = words.export_title;
    dialog.querySelector(".close").textContent = words.close;
    for (const part of dialog.querySelectorAll("[data-part]")) part.remove();
    panel.address = addressOf(link, { ...options, step: null });
    dialog.showModal();
    // Someone who has not begun to step wants the result.
    const step = String(page.step || (page.last ?? ""));
    panel.ask(Object.entries({ figure, steps: step }));
  }

  // The file is sent only once, in its link.
  showPreview() {
    const preview = this.dialog.querySelector(".preview");
    if (preview) preview.src = this.dialog.querySelector("a[download]").href;
  }
}

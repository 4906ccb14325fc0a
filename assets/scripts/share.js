// Shares the current step as a link on the clipboard, or as a QR code in a dialog.

import { resultOf } from "./jobs.js";
import { urlOfStep } from "./url.js";

const TOAST_MS = 1800;
const LOCAL_HOST = /^(localhost|127\.|\[::1\]|0\.0\.0\.0)/;

export async function copyLink(player) {
  const { find, data } = player;
  const url = urlOfStep(player);
  try {
    await navigator.clipboard.writeText(url);
  } catch {
    // A page served over plain http, as in a classroom, has no clipboard interface.
    openShareDialog(player, url);
    if (!document.execCommand("copy")) return;
    find(".share").close();
  }
  find(".toast").textContent = data.words[data.kept ? "copied_too_long" : "copied"];
  setTimeout(() => find(".toast").replaceChildren(), TOAST_MS);
}

export async function showQrCode(player) {
  const url = urlOfStep(player);
  const request = { name: "qr", address: "shuffle", fields: [["url", url]] };
  // If there can be no code, the link itself is still of use.
  const { image } = await resultOf(request).catch(() => ({}));
  openShareDialog(player, url, image);
}

// `image` is the QR code. It is an empty string if the URL is too long for one.
function openShareDialog({ find, data: { words, siteWords } }, url, image) {
  const warning = LOCAL_HOST.test(location.hostname) ? (siteWords ?? words).qr_local : "";
  find(".share h2").textContent = image ? words.qr_title : words.link;
  Object.assign(
    find(".share img"),
    { hidden: !image, alt: words.qr_title },
    image && { src: image },
  );
  find(".share p").textContent = image === "" ? words.qr_long : warning;
  Object.assign(find(".share input"), { value: url, ariaLabel: words.link });
  find(".share").showModal();
  find(".share input").select();
}

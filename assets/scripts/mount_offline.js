// The entry point of an offline page, which holds its own data and has no host.

import { mountPage } from "./connect.js";
import { fitToNotebook } from "./notebook.js";
import { Player } from "./player.js";
import { IN_NOTEBOOK } from "./url.js";

const givenStep = new URL(location).searchParams.get("step");
const offlineData = {
  screen: document.getElementById("screen").textContent,
  host: /^\d+$/.test(givenStep) ? { step: Number(givenStep) } : {},
};
const parentElement = document.getElementById("host").shadowRoot;
mountPage({ data: offlineData, parentElement }, (root) => new Player(root));
if (IN_NOTEBOOK) fitToNotebook();

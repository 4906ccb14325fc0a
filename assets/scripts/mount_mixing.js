// The entry point of /mixing.

import { mountPage } from "./connect.js";
import { MixingPage } from "./mixing.js";

export default function mount(component) {
  return mountPage(component, (root) => new MixingPage(root));
}

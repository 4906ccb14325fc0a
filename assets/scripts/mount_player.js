// The entry point of a lesson.

import { mountPage } from "./connect.js";
import { Player } from "./player.js";

export default function mount(component) {
  return mountPage(component, (root) => new Player(root));
}

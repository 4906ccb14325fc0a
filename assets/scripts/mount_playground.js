// The entry point of the playground: the player, with the editor as its program pane.

import { mountPage } from "./connect.js";
import { Player } from "./player.js";
import { Playground } from "./playground.js";

export default function mount(component) {
  // The live site's link to a program was opened in the app, whose server has not seen its query.
  const { hash, pathname } = location;
  if (hash.startsWith("#?") && !component.data.host.siteWords)
    location.replace(pathname + hash.slice(1));
  return mountPage(component, (root) => new Player(root, Playground));
}

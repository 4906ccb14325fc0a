// Runs a module whose text or bytes are already at hand.

export const importSource = (source) =>
  import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));

// What the visitor has typed, kept in this tab across reloads and visits to other pages.

const DRAFTS = "batchscope-drafts";
const MOST_DRAFTS = 10;

// Each draft has the `text` that was typed and the `program` that it began as. The newest is first.
let drafts = [];
try {
  drafts = JSON.parse(sessionStorage.getItem(DRAFTS)) ?? [];
} catch {
  // A frame on another site may be denied storage. Its drafts last until it is reloaded.
}

export const latestDraft = () => drafts[0]?.text;

export const draftOf = (program) => drafts.find((draft) => draft.program === program)?.text;

export function saveDraft(program, text, replaced = program) {
  const others = drafts.filter((draft) => draft.program !== program && draft.program !== replaced);
  drafts = [{ program, text }, ...others].slice(0, MOST_DRAFTS);
  try {
    sessionStorage.setItem(DRAFTS, JSON.stringify(drafts));
  } catch {
    // Storage is denied or full, and the draft is still in memory.
  }
}

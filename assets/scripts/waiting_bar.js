// Says what the screen of the live site is waiting for, unless that is over at once.

const DELAY_MS = 350;

export class WaitingBar {
  constructor(node) {
    this.node = node;
    [this.bar, this.label, this.button] = node.children;
  }

  // With a `stop`, which has a label and a function, it has a button.
  show(label, share, stop) {
    this.label.textContent = this.bar.ariaLabel = label;
    if (share) this.bar.value = share;
    else this.bar.removeAttribute("value");
    Object.assign(this.button, { hidden: !stop, textContent: stop?.label, onclick: stop?.onclick });
    this.timer ??= setTimeout(() => {
      this.node.hidden = false;
      this.node.showPopover();
    }, DELAY_MS);
  }

  hide() {
    this.timer = clearTimeout(this.timer);
    this.node.hidden = true;
    this.node.togglePopover(false);
  }
}

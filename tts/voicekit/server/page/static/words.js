// A turn's text, with its words lighting up. Offsets are in code points, as the server's are.

export class Words {
  chars = [];
  timed = []; // of the attempt that is playing
  heardCount = 0;
  heardTo = 0; // the offset after the last word heard
  shownTo = 0;

  constructor(element) {
    this.element = element;
    this.tail = new Text();
    element.replaceChildren(this.tail);
    element.scrollTop = 0;
  }

  get text() {
    return this.chars.join("");
  }

  before(offset) {
    return this.chars.slice(0, offset).join("");
  }

  // The offset of the text at this point of the screen, or null.
  offsetAt(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y);
    const inSafari = caret ? null : document.caretRangeFromPoint?.(x, y);
    const node = caret?.offsetNode ?? inSafari?.startContainer;
    if (!node || !this.element.contains(node)) return null;
    const before = new Range();
    before.setStart(this.element, 0);
    before.setEnd(node, caret?.offset ?? inSafari.startOffset);
    return [...before.toString()].length;
  }

  // Text that starts at this offset. It gives the offset after it.
  write(at, text) {
    for (const char of text) this.chars[at++] = char;
    this.showTail();
    return at;
  }

  time([from, to, startS, endS]) {
    const span = document.createElement("span");
    const gap = new Text(this.chars.slice(this.shownTo, from).join(""));
    span.textContent = this.chars.slice(from, to).join("");
    this.tail.before(gap, span);
    this.timed.push({ to, startS, endS, gap, span });
    this.shownTo = to;
    this.showTail();
  }

  // As on the server, a word is heard once half of it has played.
  play(playedS) {
    let word;
    while ((word = this.timed[this.heardCount]) && playedS >= (word.startS + word.endS) / 2) {
      word.span.classList.add("heard");
      this.heardTo = word.to;
      this.heardCount++;
    }
    this.light(word && playedS > word.startS ? word : this.timed[this.heardCount - 1]);
  }

  light(word) {
    if (word === this.now) return;
    this.now?.span.classList.remove("now");
    word?.span.classList.add("now");
    this.now = word;
    if (word) this.follow(word.span);
  }

  // Only the box scrolls: the page stays where the visitor put it.
  follow({ offsetTop, offsetHeight }) {
    const box = this.element;
    const above = offsetTop - box.scrollTop;
    if (above < 0 || above + 2 * offsetHeight > box.clientHeight) box.scrollTop = offsetTop - offsetHeight;
  }

  // Forget the times of what has not been heard.
  rewind() {
    this.light(null);
    for (const { gap, span } of this.timed.slice(this.heardCount)) {
      gap.remove();
      span.remove();
    }
    Object.assign(this, { timed: [], heardCount: 0, shownTo: this.heardTo });
    this.showTail();
  }

  showTail() {
    this.tail.data = this.chars.slice(this.shownTo).join("");
  }
}

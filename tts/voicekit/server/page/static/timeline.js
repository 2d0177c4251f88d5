// When text came, when audio came, and when it played.

const ROWS = { text: "Text in", audio: "Audio in", played: "Playing" };
const [LEFT, WIDTH, ROW] = [76, 700, 32];
const JOIN_MS = 40; // playing that goes on within this is one bar
const MAX_BARS = 1500;

export class Timeline {
  bars = [];
  startMs = performance.now();

  constructor(svg) {
    this.svg = svg;
    this.draw();
  }

  // `kind` is a row, or "mark" for a line across them all.
  add(kind) {
    const atMs = performance.now() - this.startMs;
    const joins = kind === "played" && atMs - this.playing?.toMs < JOIN_MS;
    if (joins) this.playing.toMs = atMs;
    else if (this.bars.length < MAX_BARS) this.bars.push({ kind, fromMs: atMs, toMs: atMs });
    if (kind === "played" && !joins) this.playing = this.bars.findLast((bar) => bar.kind === kind);
    this.pending ??= setTimeout(() => this.draw(), 50);
  }

  draw() {
    this.pending = null;
    const spanMs = Math.max(1000, ...this.bars.map((bar) => bar.toMs));
    const x = (ms) => LEFT + (WIDTH * ms) / spanMs;
    const power = 10 ** Math.floor(Math.log10(spanMs / 2));
    const stepMs = spanMs / power > 10 ? 2 * power : power;
    const rows = Object.keys(ROWS);
    const across = { y: 0, height: ROW * rows.length };
    const parts = rows.map((kind, row) => shape("text", { x: 0, y: ROW * row + 20 }, ROWS[kind]));
    for (let ms = 0; ms <= spanMs; ms += stepMs) {
      parts.push(shape("rect", { class: "grid", x: x(ms), width: 1, ...across }));
      parts.push(shape("text", { x: x(ms), y: 116, "text-anchor": "middle" }, `${ms / 1000} s`));
    }
    for (const { kind, fromMs, toMs } of this.bars) {
      const place = kind in ROWS ? { y: ROW * rows.indexOf(kind) + 6, height: 20 } : across;
      const width = Math.max(2, x(toMs) - x(fromMs));
      parts.push(shape("rect", { class: kind, x: x(fromMs), width, ...place }));
    }
    this.svg.replaceChildren(...parts);
  }
}

function shape(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

// When text came, when audio came, and when it played. Times are in seconds on the audio's clock,
// which a busy page does not disturb.

const ROWS = ["text", "audio", "played"];
const ROW_PX = 26;
const MAX_BARS = 400; // in a row; beyond it, bars with little between them are merged
const MAX_TICKS = 5;

export class Timeline {
  bars = { text: [], audio: [], played: [], mark: [] };

  constructor(svg, clock = () => 0) {
    Object.assign(this, { svg, clock, originS: clock() });
    Timeline.shown = this;
    this.draw();
  }

  // `kind` is a row, or "mark" for a line across them all. A bar that overlaps the last joins it.
  add(kind, fromS = this.clock(), toS = fromS) {
    const bar = { fromS: fromS - this.originS, toS: toS - this.originS };
    const bars = this.bars[kind];
    if (bars.length && bar.fromS <= bars.at(-1).toS) bars.at(-1).toS = Math.max(bars.at(-1).toS, bar.toS);
    else bars.push(bar);
    if (bars.length > MAX_BARS) this.bars[kind] = merged(bars, (2 * bar.toS) / MAX_BARS);
    this.pending ??= setTimeout(() => this.draw(), 100);
  }

  draw() {
    this.pending = null;
    if (Timeline.shown !== this) return;
    const spanS = Math.max(1, ...Object.values(this.bars).map((bars) => bars.at(-1)?.toS ?? 0));
    const percent = (seconds) => `${(100 * seconds) / spanS}%`;
    const power = 10 ** Math.floor(Math.log10(spanS / MAX_TICKS));
    const stepS = power * [1, 2, 5, 10].find((digit) => spanS / (digit * power) <= MAX_TICKS);
    const across = { y: 0, height: ROW_PX * ROWS.length };
    const parts = [];
    for (let s = 0; s < 0.92 * spanS; s += stepS) {
      parts.push(shape("rect", { class: "grid", x: percent(s), width: 1, ...across }));
      parts.push(shape("text", { x: percent(s), y: across.height + 17 }, `${+s.toFixed(1)} s`));
    }
    for (const [kind, bars] of Object.entries(this.bars)) {
      const place = kind === "mark" ? across : { y: ROW_PX * ROWS.indexOf(kind) + 4, height: 18 };
      for (const { fromS, toS } of bars) {
        const width = toS - fromS > spanS / 400 ? percent(toS - fromS) : 2;
        parts.push(shape("rect", { class: kind, x: percent(fromS), width, ...place }));
      }
    }
    this.svg.replaceChildren(...parts);
  }
}

function merged(bars, gapS) {
  const kept = [bars[0]];
  for (const bar of bars.slice(1)) {
    if (bar.fromS - kept.at(-1).toS < gapS) kept.at(-1).toS = bar.toS;
    else kept.push(bar);
  }
  return kept;
}

function shape(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

// These run on the audio thread.

const PREROLL_MS = { least: 80, most: 400, up: 80, down: 20 };
const REPORT_EVERY = 4; // blocks of 128 samples

// A jitter buffer for one turn at a time. It starts once it holds the pre-roll, or has waited that
// long. The pre-roll grows after an underrun, and shrinks again after a turn with none.
class Player extends AudioWorkletProcessor {
  prerollMs = PREROLL_MS.least;
  last = 0;
  blocks = 0;

  constructor() {
    super();
    this.begin(null);
    this.port.onmessage = ({ data }) => {
      if (data.begin) this.begin(data.turn);
      else if (data.turn === this.turn) this.add(data); // else it is a late frame of an old turn
    };
  }

  begin(turn) {
    if (this.played && this.smooth) {
      this.prerollMs = Math.max(PREROLL_MS.least, this.prerollMs - PREROLL_MS.down);
    }
    Object.assign(this, { turn, queue: [], level: 0, played: 0, waited: 0 });
    Object.assign(this, { playing: false, starved: false, smooth: true });
  }

  add({ samples, starved }) {
    if (samples.length) this.queue.push(samples);
    this.level += samples.length;
    this.starved = starved;
  }

  process(_, [[out]]) {
    if (!this.playing && this.level) {
      const enough = Math.max(this.level, this.waited) >= (this.prerollMs * sampleRate) / 1000;
      this.playing = enough || this.starved;
      this.sinceS = currentTime;
      this.waited = this.playing ? 0 : this.waited + out.length;
    }
    const filled = this.playing ? this.fill(out) : 0;
    if (filled) this.last = out[filled - 1];
    for (let at = filled; at < out.length; at++) out[at] = this.last *= 0.97; // no click
    const dry = this.playing && filled < out.length;
    if (dry) this.runDry();
    if (dry || (filled && this.blocks++ % REPORT_EVERY === 0)) {
      const { turn, prerollMs, sinceS } = this;
      const [playedS, nowS] = [this.played / sampleRate, currentTime + filled / sampleRate];
      this.port.postMessage({ turn, playedS, prerollMs, sinceS, nowS });
    }
    return true;
  }

  fill(out) {
    let filled = 0;
    while (this.queue.length && filled < out.length) {
      const part = this.queue[0].subarray(0, out.length - filled);
      out.set(part, filled);
      filled += part.length;
      this.queue[0] = this.queue[0].subarray(part.length);
      if (!this.queue[0].length) this.queue.shift();
    }
    this.level -= filled;
    this.played += filled;
    return filled;
  }

  runDry() {
    this.playing = false;
    if (this.starved) return;
    this.smooth = false;
    this.prerollMs = Math.min(PREROLL_MS.most, this.prerollMs + PREROLL_MS.up);
  }
}

// Gives the microphone in blocks of 20 ms, as 16-bit samples.
class Recorder extends AudioWorkletProcessor {
  block = new Int16Array(sampleRate / 50);
  at = 0;

  process([[samples]]) {
    for (const sample of samples ?? []) {
      this.block[this.at++] = 32767 * Math.max(-1, Math.min(1, sample));
      if (this.at < this.block.length) continue;
      this.port.postMessage(this.block);
      this.at = 0;
    }
    return true;
  }
}

registerProcessor("player", Player);
registerProcessor("recorder", Recorder);

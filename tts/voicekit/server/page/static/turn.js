// One text or reply, from the click until it has been heard: what has come, and what has played.

import { until } from "./sound.js";
import { Timeline } from "./timeline.js";
import { Words } from "./words.js";

const GAP_S = 0.02; // a shorter silence is not counted
const LATE_CHUNK_S = 0.15; // over WebRTC, the browser's own buffer hides a chunk that is less late
const NOTICEABLE_S = 0.3; // a silence that has gone on for this long is reported before it ends
const SLOW_LLM_MS = 5000;

let attempts = 0;

export class Turn {
  active = true;
  playedS = 0;
  endedGaps = 0;
  firstSoundMs = null;
  heard = null; // once it is interrupted, the text up to there
  outcome = null; // "wordless", or "differed"
  error = null; // the server's words
  tooSlow = false;

  // `request` has the kind ("say" or "ask"), the text, and the settings.
  constructor(request, sound, { wordsBox, timelineSvg }) {
    Object.assign(this, { request, sound, timelineSvg, words: new Words(wordsBox) });
    if (request.kind === "say") this.words.write(0, request.text);
  }

  // Each attempt has its own id, so that nothing late from an earlier one is played.
  owns(id) {
    return this.active && id === this.id;
  }

  // The message that asks for what has not been heard: all of it at first, the rest after a drop.
  attempt() {
    const id = String(++attempts);
    Object.assign(this, { id, done: false, playedS: 0, endS: 0, written: 0, live: null, starved: true });
    this.sound.begin(id);
    this.words.rewind();
    this.from = this.words.heardTo;
    const { kind, voice, policy } = this.request;
    const rate = kind === "say" && !this.from ? this.request.rate : 0;
    const [type, text] = this.hasWholeText ? ["say", this.words.text] : [kind, this.request.text];
    const known = type === "ask" ? this.words.text : "";
    this.timeline ??= new Timeline(this.timelineSvg, () => this.sound.nowS);
    this.askedS = this.sound.nowS;
    this.lastTokenMs = performance.now();
    this.textEnded = type === "say" && !rate;
    if (type === "say") this.takeToken({});
    return { type, context_id: id, text, voice, policy, rate, from: this.from, known };
  }

  // The LLM was asked again, and answered differently.
  restart() {
    Object.assign(this, { words: new Words(this.words.element), written: 0, from: 0, outcome: "differed" });
  }

  takeToken({ text }) {
    this.lastTokenMs = performance.now();
    this.firstTokenMs ??= this.lastTokenMs;
    if (text) this.written = this.words.write(this.written, text);
    this.timeline.add("text");
  }

  takeAudio(chunk) {
    chunk.words.forEach((word) => this.words.time(word));
    if (chunk.end_s > chunk.start_s) this.timeline.add("audio");
    if (chunk.data === null) this.followLive(chunk);
    else this.sound.add(this.id, chunk.data, chunk.starved);
    this.tooSlow ||= chunk.too_slow;
    Object.assign(this, { endS: chunk.end_s, starved: chunk.starved });
    this.timing ??= this.timeFirstSound();
  }

  // No more audio will come.
  end(error = null) {
    Object.assign(this, { done: true, hasWholeText: true, error: error ?? this.error });
    if (!error && !this.from && !this.words.timed.length) this.outcome = "wordless";
    this.play(this.playedS);
  }

  // Over WebRTC the server sends in real time, and says when each chunk begins.
  followLive(chunk) {
    const arrivedS = this.sound.nowS - chunk.start_s;
    const goesOn = this.live && !this.starved && arrivedS < this.live.originS + LATE_CHUNK_S;
    const originS = goesOn ? this.live.originS : arrivedS;
    this.live = { ...chunk, originS, atMs: performance.now() };
    if (chunk.end_s > chunk.start_s) this.sounded(originS + chunk.start_s, originS + chunk.end_s);
  }

  tick() {
    if (!this.live) return;
    const { start_s, end_s, atMs } = this.live;
    this.play(Math.min(end_s, start_s + (performance.now() - atMs) / 1000));
  }

  // There was sound between these two times of the audio's clock.
  sounded(fromS, toS) {
    if (fromS > this.soundEndS + GAP_S) this.endedGaps++;
    this.soundEndS = toS;
    this.timeline.add("played", fromS, toS);
  }

  play(playedS) {
    this.playedS = playedS;
    this.words.play(playedS);
    if (this.done && this.hasRunDry) this.finish();
  }

  async timeFirstSound() {
    await until(() => this.sound.audible || !this.active, Infinity);
    if (!this.active) return;
    this.firstSoundMs = Math.round(performance.now() - this.firstTokenMs);
    this.timeline.add("mark");
  }

  stop(heard = this.words.before(this.words.heardTo)) {
    if (this.active) this.timeline?.add("mark");
    this.sound.begin(null);
    this.heard = heard.trim();
    this.finish();
  }

  finish() {
    this.endedGaps = this.gaps;
    this.active = false;
    this.words.light(null);
  }

  get hasRunDry() {
    return this.playedS >= this.endS - 0.005;
  }

  get isSilent() {
    const sinceS = this.soundEndS ?? this.askedS;
    return this.active && !this.done && this.hasRunDry && this.sound.nowS > sinceS + NOTICEABLE_S;
  }

  // Silences after the first sound, whatever their cause. One that is going on counts too.
  get gaps() {
    return this.isSilent && this.soundEndS ? this.endedGaps + 1 : this.endedGaps;
  }

  get waitsForText() {
    return this.isSilent && this.starved && !this.textEnded;
  }

  get waitsForSlowLlm() {
    const isLong = performance.now() > this.lastTokenMs + SLOW_LLM_MS;
    return this.waitsForText && this.request.kind === "ask" && isLong;
  }
}

// The page's state, and what the visitor and the server do to it. After each change, panel.js
// draws all of it again.

import { Call } from "./call.js";
import { compare } from "./comparison.js";
import { Explainer } from "./explainer.js";
import { Link } from "./link.js";
import { $, draw } from "./panel.js";
import * as settings from "./settings.js";
import { Sound } from "./sound.js";
import { Timeline } from "./timeline.js";
import { Turn } from "./turn.js";

const TICK_MS = 15;
const RELOAD_AFTER_MS = 1000;

const link = new Link({ onMessage: receive, onChange: connectionChanged, inUse: () => Boolean(state.turn?.active) });
const state = {
  link,
  turn: null,
  textProblem: null, // "empty" or "long", until the text is changed
  maxChars: Infinity,
  prerollMs: 80,
  listening: false,
  microphoneError: null,
};
const explainer = new Explainer(link, () => state.turn);
let sound, call, stun;

// What each message about the turn does to it.
const TURN_MESSAGES = {
  token: (turn, message) => turn.takeToken(message),
  written: (turn) => (turn.textEnded = true),
  restart: (turn) => turn.restart(),
  audio: (turn, message) => turn.takeAudio(message),
  done: (turn) => turn.end(),
  error: (turn, message) => turn.end(message.text),
};

function receive(message) {
  const { turn } = state;
  const { type, context_id: id } = message;
  if (type === "hello") {
    greeted(message);
  } else if (message.code === "no_vad") {
    stopListening({ message: message.text });
  } else if (explainer.owns(id)) {
    explainer.show(message);
  } else if (call && id === call.id) {
    if (type === "answer") call.takeAnswer(message.sdp).catch(call.fail);
    else call.fail(new Error(message.text));
  } else if (type === "flush" && id === turn?.id) {
    turn.stop(turn.words.before(turn.from) + (turn.from && message.heard ? " " : "") + message.heard);
  } else if (turn?.owns(id)) {
    TURN_MESSAGES[type](turn, message);
  } else if (type === "error" && !id && turn?.active && message.code !== "system_busy") {
    turn.error = message.text; // the server is closing the connection, and waiting would not help
    turn.finish();
  }
  update();
}

function greeted(hello) {
  settings.offer("voice", hello.voices);
  settings.offer("policy", hello.policies);
  stun = hello.stun;
  state.maxChars = hello.max_chars;
  explainer.send();
  if (state.turn?.active) attempt(state.turn);
}

function connectionChanged() {
  if (!link.isOpen) hangUp();
  update();
}

function update() {
  if (state.turn) compare(state.turn);
  draw(state);
}

function start(kind) {
  const text = $("text").value;
  state.microphoneError = null;
  state.textProblem = problemWith(text);
  if (state.textProblem) return;
  openSound();
  if (state.turn?.active) interrupt();
  const elements = { wordsBox: $("words"), timelineSvg: $("timeline") };
  state.turn = new Turn({ kind, text, ...settings.chosen() }, sound, elements);
  explainer.reset();
  update();
  $("speech").scrollIntoView({ block: "nearest" });
  if (link.isOpen) attempt(state.turn);
  else link.connect();
}

function problemWith(text) {
  if (!text.trim()) return "empty";
  return text.length > state.maxChars && [...text].length > state.maxChars ? "long" : null;
}

// Get the speaker ready, and ask the server. If the connection drops, the next hello does it again.
async function attempt(turn) {
  const { socket } = link;
  const stillWanted = () => turn.active && link.socket === socket;
  state.textProblem = problemWith(turn.request.text); // the limit may have come only now
  if (state.textProblem) return turn.finish();
  try {
    await sound.load();
  } catch {
    return setTimeout(() => stillWanted() && link.drop(), RELOAD_AFTER_MS);
  }
  if (stillWanted() && turn.request.transport === "WebRTC") await connectCall(turn);
  if (stillWanted()) link.send(turn.attempt());
}

async function connectCall(turn) {
  try {
    call ??= new Call(link, sound, stun);
    await call.ready;
  } catch (error) {
    hangUp();
    settings.choose("transport", (turn.request.transport = "WebSocket"));
    turn.error = error.message;
  }
}

function hangUp() {
  call?.hangUp();
  call = null;
}

function interrupt() {
  const { turn } = state;
  link.send({ type: "interrupt", context_id: turn.id, played_s: turn.playedS });
  turn.stop();
}

function openSound() {
  sound ??= new Sound({
    onPlayed({ turn: id, prerollMs, sinceS, nowS, playedS }) {
      state.prerollMs = prerollMs;
      if (!state.turn?.owns(id)) return;
      state.turn.sounded(sinceS, nowS);
      state.turn.play(playedS);
      update();
    },
    onHeard(data) {
      const { turn } = state;
      if (turn?.active && turn.id) link.send({ type: "microphone", context_id: turn.id, data, played_s: turn.playedS });
    },
    onUnplugged: () => stopListening({ name: "Unplugged" }),
  });
  sound.context.resume();
}

async function startListening() {
  Object.assign(state, { listening: true, microphoneError: null });
  try {
    openSound();
    await sound.listen();
    if (!state.listening) sound.stopListening(); // it was unticked meanwhile
  } catch (error) {
    stopListening(error);
  }
}

function stopListening(error = null) {
  sound?.stopListening();
  Object.assign(state, { listening: false, microphoneError: error });
  update();
}

function on(target, type, act) {
  target?.addEventListener(type, (event) => {
    act(event);
    update();
  });
}

for (const kind of ["say", "ask"]) {
  on($(kind), "click", ({ detail }) => detail > 1 || start(kind)); // a double click is one
}
on($("interrupt"), "click", interrupt);
on($("text"), "input", () => {
  state.textProblem = null;
  if (state.turn && !state.turn.active) state.turn.error = state.turn.outcome = null;
});
$("policy").addEventListener("change", update);
on($("transport"), "change", hangUp);
on($("microphone"), "click", () => (state.listening ? stopListening() : startListening()));
on(navigator.mediaDevices, "devicechange", () => {
  if (state.microphoneError?.name !== "Unplugged") state.microphoneError = null;
});
on($("unlock"), "submit", (event) => {
  event.preventDefault();
  link.connect($("key").value.trim());
});
setInterval(() => {
  if (!state.turn?.active) return;
  state.turn.tick();
  update();
}, TICK_MS);
new Timeline($("timeline"));
link.connect();

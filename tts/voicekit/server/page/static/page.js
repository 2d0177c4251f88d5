// The controls, and the turn that is being heard.

import { Link } from "./link.js";
import { Sound, until } from "./sound.js";
import { Timeline } from "./timeline.js";
import { Words } from "./words.js";

const $ = (id) => document.getElementById(id);
const link = new Link((message) => handlers[message.type](message), dropped);
let opening, sound, stun, answered, turn;
let attempts = 0;
let ready = false;

// Each attempt at a turn has its own id, so that nothing late from an earlier one is played.
const current = (message) => turn?.active && message.context_id === turn.id;

const handlers = {
  hello(message) {
    fill($("voice"), message.voices);
    fill($("policy"), message.policies);
    stun = message.stun;
    $("unlock").hidden = ready = true;
    show("Connected");
    if (turn?.active) attempt(turn).catch(fail);
  },
  restart(message) {
    if (!current(message)) return;
    Object.assign(turn, { words: new Words($("words")), written: 0, from: 0 });
    fail(new Error("The connection dropped and the LLM answered differently: starting again."));
  },
  token(message) {
    if (!current(message)) return;
    turn.firstTokenMs ??= performance.now();
    turn.written = turn.words.write(turn.written, message.text);
    turn.timeline.add("text");
  },
  audio(message) {
    if (!current(message)) return;
    message.words.forEach((word) => turn.words.time(word));
    if (message.end_s > message.start_s) turn.timeline.add("audio");
    turn.endS = message.end_s;
    if (message.data === null) turn.live = { ...message, atMs: performance.now() };
    else sound.add(turn.id, message.data, message.starved);
    turn.timing ??= timeFirstSound(turn);
  },
  done(message) {
    if (!current(message)) return;
    turn.done = turn.whole = true;
    played(turn.playedS);
  },
  flush(message) {
    if (message.context_id !== turn?.id) return;
    stop(turn.words.before(turn.from) + (turn.from && message.heard ? " " : "") + message.heard);
  },
  answer: (message) => answered.resolve(message.sdp),
  error(message) {
    if (message.code === "invalid_api_key" || message.code === "timeout") {
      link.close();
      ready = message.code === "timeout"; // it has given up its place, and takes one when used
      $("unlock").hidden = ready;
      show(ready ? "Idle" : "This server needs its key");
      if (ready || !link.key) return;
    }
    fail(new Error(message.text));
    if (message.code === "no_vad") return $("microphone").checked && $("microphone").click();
    if (current(message)) handlers.done(message);
    else answered?.reject(new Error(message.text));
  },
};

async function start(kind) {
  $("error").hidden = true;
  $("first-sound").textContent = "–";
  await speaker();
  if (turn?.active) interrupt();
  const [voice, policy, text] = ["voice", "policy", "text"].map((id) => $(id).value);
  $("heard-row").hidden = true;
  turn = { kind, voice, policy, text, active: true, words: new Words($("words")) };
  if (kind === "say") turn.words.write(0, text);
  show();
  if (link.isOpen) await attempt(turn);
  else link.open();
}

// Ask for what has not been heard: all of it at first, and the rest after a drop.
async function attempt(mine) {
  const id = String(++attempts);
  Object.assign(mine, { id, done: false, playedS: 0, endS: 0, written: 0, live: null });
  sound.begin(id);
  mine.words.rewind();
  mine.from = mine.words.heardTo;
  if ($("transport").value === "WebRTC" && !sound.calling) await call();
  if (mine !== turn || mine.id !== id || !mine.active) return;
  const { voice, policy, from } = mine;
  const [type, text] = mine.whole ? ["say", mine.words.text] : [mine.kind, mine.text];
  const known = type === "ask" ? mine.words.text : "";
  link.send({ type, context_id: id, text, voice, policy, from, known });
  mine.timeline ??= new Timeline($("timeline"));
  if (type !== "say") return;
  mine.firstTokenMs ??= performance.now();
  mine.timeline.add("text");
}

async function call() {
  const answer = (sdp) => {
    link.send({ type: "offer", sdp });
    return new Promise((resolve, reject) => (answered = { resolve, reject }));
  };
  try {
    await sound.call(stun, answer, () => link.open());
  } catch (error) {
    if (!link.isOpen) return; // the next hello tries again
    $("transport").value = "WebSocket";
    hangUp();
    fail(error);
  }
}

function hangUp() {
  sound?.hangUp();
  link.send({ type: "hang_up" });
}

async function timeFirstSound(mine) {
  await until(() => sound.audible || !mine.active, Infinity);
  if (!mine.active) return;
  $("first-sound").textContent = `${Math.round(performance.now() - mine.firstTokenMs)} ms`;
  mine.timeline.add("mark");
}

function played(playedS) {
  if (playedS > turn.playedS) turn.timeline.add("played");
  turn.playedS = playedS;
  turn.words.play(playedS);
  if (!turn.done || playedS < turn.endS - 0.005) return;
  turn.active = false;
  turn.words.light(null);
  show();
}

function interrupt() {
  link.send({ type: "interrupt", context_id: turn.id, played_s: turn.playedS ?? 0 });
  stop(turn.words.before(turn.words.heardTo));
}

function stop(heard) {
  if (turn.active) turn.timeline?.add("mark");
  turn.active = false;
  sound.begin(null);
  turn.words.light(null);
  $("heard").textContent = heard.trim();
  $("heard-row").hidden = false;
  show();
}

async function dropped() {
  ready = false;
  sound?.hangUp();
  answered?.reject(new Error("The connection dropped."));
  show("Reconnecting…");
  // A browser does not tell why a socket was refused.
  const health = await fetch("healthz").then((reply) => reply.json()).catch(() => ({}));
  if (!ready && health.status === "full") show("The server is full. Waiting for a place…");
}

async function speaker() {
  opening ??= Sound.open((report) => {
    $("preroll").textContent = `${report.prerollMs} ms`;
    $("underruns").textContent = report.underruns;
    if (current({ context_id: report.turn })) played(report.playedS);
  });
  sound = await opening;
  await sound.context.resume();
}

async function switchMicrophone() {
  await speaker();
  if ($("microphone").checked) {
    await sound.listen((data) => {
      if (!turn?.active || !turn.id) return;
      link.send({ type: "microphone", context_id: turn.id, data, played_s: turn.playedS });
    });
  }
  if (!$("microphone").checked) sound.stopListening();
}

function fill(select, names) {
  const chosen = select.value;
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

function show(status = $("status").textContent) {
  $("status").textContent = status;
  $("say").disabled = $("ask").disabled = !ready;
  $("interrupt").disabled = !turn?.active;
  $("transport").disabled = Boolean(turn?.active);
}

function fail(error) {
  $("error").textContent = error.message;
  $("error").hidden = false;
}

// Over WebRTC the server sends in real time, and says when each chunk begins.
setInterval(() => {
  if (!turn?.active || !turn.live) return;
  const { start_s, end_s, atMs } = turn.live;
  played(Math.min(end_s, start_s + (performance.now() - atMs) / 1000));
}, 15);

$("say").onclick = () => start("say").catch(fail);
$("ask").onclick = () => start("ask").catch(fail);
$("interrupt").onclick = interrupt;
$("transport").onchange = hangUp;
$("microphone").onchange = () =>
  switchMicrophone().catch((error) => {
    $("microphone").checked = false;
    fail(error);
  });
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  $("error").hidden = true;
  link.key = $("key").value.trim();
  link.open();
};
new Timeline($("timeline"));
link.open();

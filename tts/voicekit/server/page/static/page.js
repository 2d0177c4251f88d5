// The controls, and the turn that is being heard.

import { Link } from "./link.js";
import { $, PROBLEMS, fill, report, showHelp, showWait, withdraw } from "./panel.js";
import { Sound, until } from "./sound.js";
import { Timeline } from "./timeline.js";
import { Words } from "./words.js";

const SLOW_LLM_MS = 5000;
const PATIENCE = 3; // failures to connect in a row, before the visitor is told

const link = new Link((message) => handlers[message.type](message), dropped, () => turn?.active);
let opening, sound, stun, answered, calling, turn;
let attempts = 0;
let maxChars = Infinity;

// Each attempt at a turn has its own id, so that nothing late from an earlier one is played.
const current = (message) => turn?.active && message.context_id === turn.id;

const handlers = {
  hello(message) {
    fill($("voice"), message.voices);
    fill($("policy"), message.policies);
    stun = message.stun;
    maxChars = message.max_chars;
    showHelp();
    if (!$("unlock").hidden) $("text").focus();
    $("unlock").hidden = true;
    withdraw(PROBLEMS.stopped, PROBLEMS.silent, PROBLEMS.full);
    show("Connected");
    if (turn?.active) attempt(turn).catch(fail);
  },
  restart(message) {
    if (!current(message)) return;
    Object.assign(turn, { words: new Words($("words")), written: 0, from: 0 });
    report(PROBLEMS.differed);
  },
  token(message) {
    if (!current(message)) return;
    turn.firstTokenMs ??= performance.now();
    if (message.text) turn.written = turn.words.write(turn.written, message.text);
    turn.timeline.add("text");
    awaitLlm(turn);
  },
  audio(message) {
    if (!current(message)) return;
    message.words.forEach((word) => turn.words.time(word));
    if (message.end_s > message.start_s) turn.timeline.add("audio");
    turn.endS = message.end_s;
    if (message.data === null) playLive(message);
    else sound.add(turn.id, message.data, message.starved);
    turn.timing ??= timeFirstSound(turn);
  },
  done(message) {
    if (!current(message)) return;
    turn.done = turn.whole = true;
    if (message.type === "done" && !turn.from && !turn.words.timed.length) report(PROBLEMS.wordless);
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
      const idle = message.code === "timeout"; // it has given up its slot, and takes one when used
      if (turn) turn.active = false;
      $("unlock").hidden = idle;
      show(idle ? "Idle" : "This server needs its key");
      if (idle || !link.key) return;
    }
    report(message.text);
    if (message.code === "no_vad") return $("microphone").checked && $("microphone").click();
    if (current(message)) handlers.done(message);
    else answered?.reject(new Error(message.text));
  },
};

async function start(kind) {
  const text = $("text").value;
  report(text.trim() ? null : PROBLEMS.empty);
  if (!text.trim() || tooLong(text)) return;
  $("first-sound").textContent = "–";
  $("underruns").textContent = 0;
  await speaker();
  if (turn?.active) interrupt();
  $("heard-row").hidden = true;
  const [policy, rate] = [$("policy").value, Number($("rate").value)];
  turn = { kind, policy, rate, text, voice: $("voice").value, active: true, underruns: 0 };
  turn.words = new Words($("words"));
  if (kind === "say") turn.words.write(0, text);
  show();
  $("speech").scrollIntoView({ block: "nearest" });
  if (link.isOpen) await attempt(turn);
  else link.open();
}

function tooLong(text) {
  if (text.length <= maxChars || [...text].length <= maxChars) return false;
  report(`The text is too long: shorten it to ${maxChars.toLocaleString("en")} characters.`);
  return true;
}

// Ask for what has not been heard: all of it at first, and the rest after a drop.
async function attempt(mine) {
  if (tooLong(mine.text)) return finish(); // the limit may have come only now
  const id = String(++attempts);
  Object.assign(mine, { id, done: false, playedS: 0, endS: 0, written: 0, live: null });
  mine.earlierUnderruns = mine.underruns;
  sound.begin(id);
  mine.words.rewind();
  mine.from = mine.words.heardTo;
  if ($("transport").value === "WebRTC" && !sound.calling) {
    await (calling ??= call().finally(() => (calling = null)));
  }
  if (mine !== turn || mine.id !== id || !mine.active) return;
  const { voice, from } = mine;
  const [policy, rate] = [mine.policy || "live", mine.kind === "say" && !from ? mine.rate : 0];
  const [type, text] = mine.whole ? ["say", mine.words.text] : [mine.kind, mine.text];
  const known = type === "ask" ? mine.words.text : "";
  link.send({ type, context_id: id, text, voice, policy, rate, from, known });
  mine.timeline ??= new Timeline($("timeline"), () => sound.context.currentTime);
  if (type !== "say") return awaitLlm(mine);
  mine.firstTokenMs ??= performance.now();
  mine.timeline.add("text");
}

function awaitLlm(mine) {
  clearTimeout(mine.llmTimer);
  withdraw(PROBLEMS.slowLlm);
  const check = () => {
    if (!mine.active || mine.done || mine.kind !== "ask") return;
    const waiting = link.isOpen && link.unanswered < 3 && mine.playedS >= mine.endS - 0.005;
    if (waiting) report(PROBLEMS.slowLlm);
    else mine.llmTimer = setTimeout(check, SLOW_LLM_MS);
  };
  mine.llmTimer = setTimeout(check, SLOW_LLM_MS);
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
  const source = mine.kind === "ask" ? "the LLM" : mine.rate ? `${mine.rate} tokens/s` : "all at once";
  const label = [mine.policy || "live", source, ...($("voice").length > 1 ? [mine.voice] : [])];
  showWait(label.join(", "), Math.round(performance.now() - mine.firstTokenMs));
  mine.timeline.add("mark");
}

// Over WebRTC the server sends in real time, and says when each chunk begins.
function playLive(chunk) {
  const goesOn = turn.live && !turn.live.starved;
  const originS = goesOn ? turn.live.originS : sound.context.currentTime - chunk.start_s;
  turn.live = { ...chunk, originS, atMs: performance.now() };
  if (chunk.end_s > chunk.start_s) turn.timeline.add("played", originS + chunk.start_s, originS + chunk.end_s);
}

function played(playedS) {
  turn.playedS = playedS;
  turn.words.play(playedS);
  if (turn.done && playedS >= turn.endS - 0.005) finish();
}

function finish() {
  turn.active = false;
  turn.words.light(null);
  withdraw(PROBLEMS.slowLlm, PROBLEMS.silent);
  show(link.socket ? undefined : "Not connected");
}

function interrupt() {
  link.send({ type: "interrupt", context_id: turn.id, played_s: turn.playedS ?? 0 });
  stop(turn.words.before(turn.words.heardTo));
}

function stop(heard) {
  if (turn.active) turn.timeline?.add("mark");
  sound.begin(null);
  $("heard").textContent = heard.trim();
  $("heard-row").hidden = false;
  finish();
}

async function dropped(silent) {
  sound?.hangUp();
  answered?.reject(new Error("The connection dropped."));
  show(turn?.active ? "Reconnecting…" : "Not connected");
  if (silent) return report(PROBLEMS.silent);
  // A browser does not tell why a socket was refused.
  const asked = fetch("healthz", { signal: AbortSignal.timeout(3000) });
  const health = await asked.then((reply) => reply.json()).catch(() => ({}));
  if (link.isOpen) return;
  if (health.status === "full") {
    show("The server is full");
    if (turn?.active) report(PROBLEMS.full);
  } else if (turn?.active && link.failures >= PATIENCE && health.status !== "ok") {
    report(PROBLEMS.stopped);
  }
}

async function speaker() {
  opening ??= Sound.open((player) => {
    $("preroll").textContent = `${player.prerollMs} ms`;
    if (!current({ context_id: player.turn })) return;
    $("underruns").textContent = turn.underruns = turn.earlierUnderruns + player.underruns;
    turn.timeline.add("played", player.sinceS, player.nowS);
    played(player.playedS);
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

function show(status = $("status").textContent) {
  const focused = document.activeElement;
  $("status").textContent = status;
  $("say").disabled = $("ask").disabled = !$("unlock").hidden;
  $("interrupt").disabled = !turn?.active;
  $("transport").disabled = Boolean(turn?.active);
  if (focused.disabled) $($("unlock").hidden ? turn.kind : "key").focus(); // or it would be lost
}

function fail(error) {
  report(PROBLEMS[error.name] ?? error.message);
}

setInterval(() => {
  if (!turn?.active || !turn.live) return;
  const { start_s, end_s, atMs } = turn.live;
  played(Math.min(end_s, start_s + (performance.now() - atMs) / 1000));
}, 15);

for (const kind of ["say", "ask"]) {
  $(kind).onclick = ({ detail }) => detail > 1 || start(kind).catch(fail); // a double click is one
}
$("policy").onchange = showHelp;
$("interrupt").onclick = interrupt;
$("transport").onchange = hangUp;
$("microphone").onchange = () =>
  switchMicrophone().catch((error) => {
    $("microphone").checked = false;
    fail(error);
  });
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  report(null);
  link.key = $("key").value.trim();
  link.open();
};
new Timeline($("timeline"));
link.open();

// Draws every message, figure and control from the page's state. So a message is shown for just
// as long as its cause holds, and nothing has to take one back.

export const $ = (id) => document.getElementById(id);

const POLICIES = {
  live: "Starts at about the second word, and joins on the rest as it comes.",
  clause: "Waits for a clause: a later start, with no join inside a phrase.",
  sentence: "Waits for each sentence, as most voices do.",
  whole: "Waits for all of the text.",
};
// For the states of link.js. The advice is given while the page goes on trying.
const CONNECTION = {
  connecting: { status: "Connecting…" },
  connected: { status: "Connected" },
  lost: {},
  unreachable: { advice: "The server cannot be reached: check that voicekit serve is running." },
  silent: { advice: "Nothing is coming from the server: check the network. The page goes on trying." },
  full: { status: "The server is full", advice: "The server is full: wait for a call to end." },
  idle: { status: "Idle" },
  locked: { status: "This server needs its key" },
  refused: { status: "This server needs its key" },
};
const OUTCOMES = {
  wordless: "There was nothing to say in that text, since code, markup and pictures are not read out.",
  differed: "The connection dropped and the LLM answered differently: starting again.",
};
const MICROPHONE = {
  NotAllowedError: "The microphone was refused: allow it in this site's settings, and try again.",
  NotFoundError: "No microphone was found: connect one, and try again.",
  NotReadableError: "The microphone is busy: close the program that has it, and try again.",
  Unplugged: "The microphone was disconnected: connect it, and tick the box again.",
};

export function draw(state) {
  const { link, turn } = state;
  write("status", CONNECTION[link.state].status ?? (link.isWanted ? "Reconnecting…" : "Not connected"));
  const problems = [connectionProblem(state), textProblem(state), ...turnProblems(state), microphoneProblem(state)];
  show("error", problems.filter(Boolean).join("\n"));
  show("note", note(state));
  write("help", POLICIES[$("policy").value] ?? "");
  write("first-sound", turn?.firstSoundMs == null ? "–" : `${turn.firstSoundMs} ms`);
  write("gaps", String(turn?.gaps ?? 0));
  write("preroll", `${state.prerollMs} ms`);
  $("heard-row").hidden = turn?.heard == null;
  write("heard-label", turn?.heard ? "Interrupted. Heard:" : "Interrupted before the first word.");
  show("heard", turn?.heard);
  drawControls(state);
}

function drawControls({ link, turn, listening }) {
  const [focused, wasLocked] = [document.activeElement, !$("unlock").hidden];
  $("unlock").hidden = !link.needsKey;
  $("say").disabled = $("ask").disabled = link.needsKey || !isSecureContext;
  $("microphone").disabled = !isSecureContext;
  $("interrupt").disabled = !turn?.active;
  $("transport").disabled = Boolean(turn?.active);
  $("microphone").checked = listening;
  if (wasLocked && !link.needsKey) $("text").focus();
  else if (focused.disabled) $(link.needsKey ? "key" : turn.request.kind).focus(); // or it would be lost
}

function connectionProblem({ link, turn }) {
  if (!isSecureContext) return "A browser plays this only on localhost or over HTTPS.";
  if (link.isWanted) return CONNECTION[link.state].advice;
  if (link.needsKey && turn?.active) return "The server needs another key: enter it, and the speech goes on.";
  return link.state === "refused" ? "That is not this server's key: check it, and try again." : null;
}

function textProblem({ textProblem, maxChars }) {
  if (textProblem === "empty") return "There is no text: type something first.";
  return textProblem && `The text is too long: shorten it to ${maxChars.toLocaleString("en")} characters.`;
}

function turnProblems({ link, turn }) {
  if (!turn) return [];
  const serverAnswers = link.isOpen && link.unanswered < 3;
  const slowLlm = "The LLM has sent nothing for a while: wait, or press Interrupt and check that it runs.";
  return [turn.error, OUTCOMES[turn.outcome], serverAnswers && turn.waitsForSlowLlm && slowLlm];
}

function microphoneProblem({ microphoneError: error }) {
  return error && (MICROPHONE[error.name] ?? error.message);
}

function note({ link, turn }) {
  if (turn?.tooSlow) {
    return "This voice is too slow for this machine: serve it with --precision light, or choose a faster one.";
  }
  return link.isOpen && turn?.waitsForText ? "Waiting for text…" : "";
}

// Only if it has changed, or a screen reader would say it again.
function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function show(id, text) {
  write(id, text ?? "");
  $(id).hidden = !text;
}

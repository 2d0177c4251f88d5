// What the page tells the visitor: help, problems, and the waits of recent turns.

export const $ = (id) => document.getElementById(id);

const RECENT_TURNS = 4;
const POLICIES = {
  live: "Starts at about the second word, and joins on the rest as it comes.",
  clause: "Waits for a clause: a later start, with no join inside a phrase.",
  sentence: "Waits for each sentence, as most voices do.",
  whole: "Waits for all of the text.",
};
export const PROBLEMS = {
  empty: "There is no text: type something first.",
  wordless: "There was nothing to say in that text, only marks or pictures: add some words.",
  stopped: "The server cannot be reached: check that voicekit serve is running.",
  silent: "Nothing is coming from the server: check the network. The page goes on trying.",
  full: "The server is full: wait for a call to end.",
  slowLlm: "The LLM has sent nothing for a while: wait, or press Interrupt and check that it runs.",
  differed: "The connection dropped and the LLM answered differently: starting again.",
  NotAllowedError: "The microphone was refused: allow it in this site's settings, and try again.",
  NotFoundError: "No microphone was found: connect one, and try again.",
  NotReadableError: "The microphone is busy: close the program that has it, and try again.",
};
const recent = [];

export function report(problem) {
  $("error").textContent = problem ?? "";
  $("error").hidden = !problem;
}

// Take these back, if one is shown: they have passed.
export function withdraw(...problems) {
  if (problems.includes($("error").textContent)) report(null);
}

export function fill(select, names) {
  const chosen = select.value;
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

export function showHelp() {
  $("help").textContent = POLICIES[$("policy").value] ?? "";
}

export function showWait(label, ms) {
  $("first-sound").textContent = `${ms} ms`;
  recent.unshift({ label, ms });
  recent.splice(RECENT_TURNS);
  const longest = Math.max(...recent.map((each) => each.ms));
  const items = recent.map((each) => {
    const [item, time, bar] = ["li", "b", "i"].map((name) => document.createElement(name));
    time.textContent = `${each.ms} ms`;
    bar.style.width = `${(100 * each.ms) / longest}%`;
    item.append(time, each.label, bar);
    return item;
  });
  $("recent").replaceChildren(...items);
}

// The visitor's choices, which the browser keeps. The text and the key are never stored.

import { $ } from "./panel.js";

const STORED_AS = "voicekit.settings";
const NAMES = ["policy", "rate", "voice", "transport"];

let kept = {};
try {
  kept = JSON.parse(localStorage[STORED_AS]) ?? {};
} catch {} // there are none, or storage is blocked

for (const name of NAMES) {
  restore(name);
  $(name).addEventListener("change", () => keep(name));
}

export function chosen() {
  const [policy, rate, voice, transport] = NAMES.map((name) => $(name).value);
  return { policy: policy || "live", rate: Number(rate), voice, transport };
}

// Give a setting the choices that the server has.
export function offer(name, choices) {
  $(name).replaceChildren(...choices.map((choice) => new Option(choice)));
  restore(name);
}

export function choose(name, value) {
  $(name).value = value;
  keep(name);
}

function restore(name) {
  if ([...$(name).options].some((option) => option.value === kept[name])) $(name).value = kept[name];
}

function keep(name) {
  kept[name] = $(name).value;
  try {
    localStorage[STORED_AS] = JSON.stringify(kept);
  } catch {}
}

// The waits of recent turns, side by side. Only turns of one text can be compared.

import { $ } from "./panel.js";

const RECENT_TURNS = 4;
const QUOTED_CHARS = 40;

let compared = [];

export function compare(turn) {
  if (turn.firstSoundMs === null || compared.includes(turn)) return;
  const { text } = turn.request;
  compared = [turn, ...compared.filter((each) => each.request.text === text)].slice(0, RECENT_TURNS);
  const longestMs = Math.max(...compared.map((each) => each.firstSoundMs));
  const start = [...text.trim()];
  const quoted = start.slice(0, QUOTED_CHARS).join("") + (start.length > QUOTED_CHARS ? "…" : "");
  $("compared").textContent = `First token to first sound, for “${quoted}”`;
  $("recent").replaceChildren(...compared.map((each) => row(each, longestMs)));
}

function row({ request, firstSoundMs }, longestMs) {
  const [item, time, bar] = ["li", "b", "i"].map((name) => document.createElement(name));
  const pace = request.rate ? `${request.rate} tokens/s` : "all at once";
  const label = [request.policy, request.kind === "ask" ? "the LLM" : pace, request.transport];
  if ($("voice").length > 1) label.push(request.voice);
  time.textContent = `${firstSoundMs} ms`;
  bar.style.width = `${(100 * firstSoundMs) / longestMs}%`;
  item.append(time, label.join(", "), bar);
  return item;
}

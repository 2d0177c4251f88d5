// How a word of the turn is read and pronounced. A click chooses one, and so do the arrow keys.

import { $ } from "./panel.js";

const CONTEXT_CHARS = 300; // after the word: more than any rule looks ahead
const ARROWS = { ArrowLeft: "previous", ArrowRight: "next" };

let questions = 0;

export class Explainer {
  // `currentTurn` gives the turn whose words are shown.
  constructor(link, currentTurn) {
    Object.assign(this, { link, currentTurn });
    $("words").onclick = ({ clientX, clientY }) => {
      const at = currentTurn()?.words.offsetAt(clientX, clientY);
      if (at != null && getSelection().isCollapsed) this.ask(at, "here");
    };
    $("words").onkeydown = (event) => {
      if (!ARROWS[event.key] || !currentTurn()) return;
      event.preventDefault();
      this.ask(this.shownAt ?? -1, ARROWS[event.key]);
    };
  }

  // The question waits for a connection, if there is none.
  ask(at, which) {
    const { words, request } = this.currentTurn();
    const text = words.before(at + CONTEXT_CHARS);
    this.question = { type: "explain", context_id: `word ${++questions}`, text, voice: request.voice, at, which };
    if (this.link.isOpen) this.send();
    else if (!this.link.socket && !this.link.needsKey) this.link.connect();
  }

  send() {
    if (this.question) this.link.send(this.question);
  }

  owns(id) {
    return id === this.question?.context_id;
  }

  // With no word, `text` is the reason, if it is an error.
  show({ word, text }) {
    const stays = !word && !text && this.question.which !== "here";
    this.question = null;
    if (stays) return;
    this.shownAt = word?.span[0];
    $("reading").hidden = !word;
    $("reading-hint").textContent = word ? "" : (text ?? "Nothing is said there.");
    for (const name of ["text", "spoken", "phonemes", "source"]) $(`reading-${name}`).textContent = word?.[name] ?? "";
  }

  reset() {
    this.question = this.shownAt = null;
    $("reading").hidden = true;
    $("reading-hint").textContent = "Click a word, or use the arrow keys, to see how it is read.";
  }
}

// The socket to the server. While it is wanted, it is watched, and opened again after a drop.

const RETRY_MS = [100, 300, 1000, 2000];
const PING_MS = 1000;
const SILENT_PINGS = 8; // counted, not timed, since a busy page is late with its messages too

export class Link {
  key = "";
  failures = 0;
  unanswered = 0;

  // `onDrop` is told whether the cause was silence.
  constructor(onMessage, onDrop, isWanted) {
    Object.assign(this, { onMessage, onDrop, isWanted });
    setInterval(() => this.watch(), PING_MS);
  }

  open() {
    this.close();
    const socket = new WebSocket(new URL("socket", import.meta.url).href.replace(/^http/, "ws"));
    socket.onopen = () => socket.send(JSON.stringify({ type: "hello", key: this.key }));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.unanswered = 0;
      if (message.type === "hello") Object.assign(this, { failures: 0, isOpen: true });
      if (message.type !== "pong") this.onMessage(message);
    };
    socket.onclose = () => this.drop(false);
    Object.assign(this, { socket, unanswered: 0 });
  }

  // Until `open` is called again.
  close() {
    clearTimeout(this.timer);
    if (this.socket) this.socket.onclose = this.socket.onmessage = null;
    this.socket?.close();
    Object.assign(this, { socket: null, isOpen: false });
  }

  send(message) {
    if (this.isOpen) this.socket.send(JSON.stringify(message));
  }

  watch() {
    if (!this.socket || !this.isWanted()) return;
    if (++this.unanswered > SILENT_PINGS) this.drop(true);
    else this.send({ type: "ping" });
  }

  drop(silent) {
    this.close();
    const delay = RETRY_MS[Math.min(this.failures++, RETRY_MS.length - 1)];
    this.timer = setTimeout(() => this.isWanted() && this.open(), delay);
    this.onDrop(silent);
  }
}

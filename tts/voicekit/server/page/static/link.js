// The socket to the server, and the one state of the page's connection.
// While the socket is wanted, it is watched, and opened again after a drop.

const RETRY_MS = [100, 300, 1000, 2000];
const PING_MS = 1000;
const SILENT_PINGS = 8; // counted, not timed, since a busy page is late with its messages too
const PATIENCE = 3; // failures to connect in a row, before the server counts as unreachable

// The states:
//   connecting   the first attempt is under way
//   connected    the server has answered our hello
//   lost         the socket closed, and it is not yet known why
//   unreachable  nothing answers at the server's address
//   silent       the socket is open, but nothing comes
//   full         the server has no slot for us
//   idle         the server took back its slot, which we had not used for a while
//   locked       the server needs a key, and we have none
//   refused      the server does not take our key
export class Link {
  state = "connecting";
  needsKey = false; // from a refusal until a key has been accepted
  key = "";
  failures = 0;
  unanswered = 0;

  // `inUse` says whether a turn needs the socket.
  constructor({ onMessage, onChange, inUse }) {
    Object.assign(this, { onMessage, onChange, inUse });
    setInterval(() => this.watch(), PING_MS);
  }

  get isOpen() {
    return this.state === "connected";
  }

  // Whether the page goes on trying.
  get isWanted() {
    if (this.state === "locked" || this.state === "refused") return false;
    return this.needsKey || this.inUse();
  }

  open() {
    this.close();
    const socket = new WebSocket(new URL("socket", import.meta.url).href.replace(/^http/, "ws"));
    socket.onopen = () => socket.send(JSON.stringify({ type: "hello", key: this.key }));
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onclose = () => this.drop(this.failures ? this.state : "lost");
    Object.assign(this, { socket, unanswered: 0 });
  }

  // Start afresh, with no memory of earlier failures.
  connect(key = this.key) {
    Object.assign(this, { key, failures: 0 });
    this.open();
    this.enter("connecting");
  }

  send(message) {
    if (this.isOpen) this.socket.send(JSON.stringify(message));
  }

  drop(state = "lost") {
    this.close();
    const delay = RETRY_MS[Math.min(this.failures++, RETRY_MS.length - 1)];
    this.timer = setTimeout(() => this.isWanted && this.open(), delay);
    this.enter(state);
    this.diagnose();
  }

  receive(message) {
    this.unanswered = 0;
    if (message.code === "invalid_api_key") {
      this.close();
      this.needsKey = true;
      return this.enter(this.key ? "refused" : "locked");
    }
    if (message.type === "hello") {
      Object.assign(this, { failures: 0, needsKey: false });
      this.enter("connected");
    } else if (message.code === "timeout") {
      this.close();
      this.enter("idle");
    }
    if (message.type !== "pong") this.onMessage(message);
  }

  watch() {
    if (this.state === "full" && !this.isWanted) this.diagnose();
    if (!this.socket || !this.isWanted) return;
    if (++this.unanswered > SILENT_PINGS) this.drop("silent");
    else this.send({ type: "ping" });
  }

  // A browser does not tell why a socket was refused, so this asks the server's health check.
  async diagnose() {
    const asked = fetch("healthz", { signal: AbortSignal.timeout(3000) });
    const health = await asked.then((reply) => reply.json()).catch((error) => ({ error: error.name }));
    if (!["lost", "unreachable", "silent", "full"].includes(this.state)) return;
    if (this.state === "silent" && health.error === "TimeoutError") return;
    if (health.status === "full") this.enter("full");
    else if (health.status) this.enter("lost");
    else if (this.failures >= PATIENCE || this.state === "full") this.enter("unreachable");
  }

  enter(state) {
    this.state = state;
    this.onChange();
  }

  close() {
    clearTimeout(this.timer);
    if (this.socket) this.socket.onclose = this.socket.onmessage = null;
    this.socket?.close();
    this.socket = null;
  }
}

// The socket to the server, opened again after a drop.

const RETRY_MS = [100, 300, 1000, 2000];

export class Link {
  key = "";
  failures = 0;

  constructor(onMessage, onDrop) {
    Object.assign(this, { onMessage, onDrop });
  }

  open() {
    this.close();
    const socket = new WebSocket(new URL("socket", import.meta.url).href.replace(/^http/, "ws"));
    socket.onopen = () => this.send({ type: "hello", key: this.key });
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "hello") this.failures = 0;
      this.onMessage(message);
    };
    socket.onclose = () => {
      const delay = RETRY_MS[Math.min(this.failures++, RETRY_MS.length - 1)];
      this.timer = setTimeout(() => this.open(), delay);
      this.onDrop();
    };
    this.socket = socket;
  }

  // Until `open` is called again.
  close() {
    clearTimeout(this.timer);
    if (this.socket) this.socket.onclose = this.socket.onmessage = null;
    this.socket?.close();
  }

  get isOpen() {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  send(message) {
    if (this.isOpen) this.socket.send(JSON.stringify(message));
  }
}

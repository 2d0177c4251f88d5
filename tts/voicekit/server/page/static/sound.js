// The speaker, the microphone, and the WebRTC connection.

const AUDIBLE = 0.005;

export class Sound {
  static async open(onPlayed) {
    if (!isSecureContext) throw new Error("A browser plays this only on localhost or over HTTPS.");
    const context = new AudioContext({ sampleRate: 48000, latencyHint: "interactive" });
    await context.audioWorklet.addModule(new URL("worklets.js", import.meta.url));
    return new Sound(context, onPlayed);
  }

  constructor(context, onPlayed) {
    this.context = context;
    this.player = new AudioWorkletNode(context, "player", { outputChannelCount: [1] });
    this.player.port.onmessage = ({ data }) => onPlayed(data);
    this.meter = new AnalyserNode(context, { fftSize: 512 });
    this.player.connect(context.destination);
    this.player.connect(this.meter);
    this.speaker = new Audio();
  }

  // Drop what is queued, and from now on take only this turn's frames.
  begin(turn) {
    this.player.port.postMessage({ begin: true, turn });
  }

  add(turn, base64, starved) {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    const samples = Float32Array.from(new Int16Array(bytes.buffer), (value) => value / 32768);
    this.player.port.postMessage({ turn, samples, starved }, [samples.buffer]);
  }

  get audible() {
    const samples = new Float32Array(this.meter.fftSize);
    this.meter.getFloatTimeDomainData(samples);
    return samples.some((sample) => Math.abs(sample) > AUDIBLE);
  }

  async listen(onBlock) {
    const audio = { echoCancellation: true, channelCount: 1 };
    const microphone = await navigator.mediaDevices.getUserMedia({ audio });
    this.stopListening();
    this.microphone = microphone;
    this.recorder ??= new AudioWorkletNode(this.context, "recorder", { numberOfOutputs: 0 });
    this.recorder.port.onmessage = ({ data }) =>
      onBlock(btoa(String.fromCharCode(...new Uint8Array(data.buffer))));
    this.source = this.context.createMediaStreamSource(microphone);
    this.source.connect(this.recorder);
  }

  stopListening() {
    this.source?.disconnect();
    this.microphone?.getTracks().forEach((track) => track.stop());
  }

  // `answer` takes our SDP to the server, and gives the server's.
  async call(stun, answer, onLost) {
    this.hangUp();
    const peer = (this.peer = new RTCPeerConnection({ iceServers: stun ? [{ urls: stun }] : [] }));
    peer.addTransceiver("audio", { direction: "recvonly" });
    peer.ontrack = ({ track }) => {
      this.speaker.srcObject = new MediaStream([track]);
      this.speaker.play().catch(() => {}); // it fails only if we hang up first
      this.context.createMediaStreamSource(this.speaker.srcObject).connect(this.meter);
    };
    await peer.setLocalDescription();
    await until(() => peer.iceGatheringState === "complete", 2000); // or go with what there is
    await peer.setRemoteDescription({ type: "answer", sdp: await answer(peer.localDescription.sdp) });
    if (!(await until(() => peer.connectionState === "connected", 10000))) {
      throw new Error("WebRTC did not connect: UDP may be blocked between here and the server.");
    }
    peer.onconnectionstatechange = () => peer.connectionState === "failed" && onLost();
  }

  get calling() {
    return this.peer?.connectionState === "connected";
  }

  hangUp() {
    this.peer?.close();
    this.peer = this.speaker.srcObject = null;
  }
}

export async function until(condition, timeoutMs) {
  const deadline = performance.now() + timeoutMs;
  while (!condition() && performance.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 4));
  }
  return condition();
}

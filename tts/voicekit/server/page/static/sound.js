// The speaker and the microphone.

const AUDIBLE = 0.005;

export class Sound {
  loads = 0;

  // A browser allows this only after a click.
  constructor({ onPlayed, onHeard, onUnplugged }) {
    Object.assign(this, { onPlayed, onHeard, onUnplugged });
    this.context = new AudioContext({ sampleRate: 48000, latencyHint: "interactive" });
    this.meter = new AnalyserNode(this.context, { fftSize: 512 });
    this.speaker = new Audio();
  }

  // Fetch the code of the audio thread. If that fails, it can be tried again.
  load() {
    this.loading ??= this.fetchWorklets().catch((error) => {
      this.loading = null;
      throw error;
    });
    return this.loading;
  }

  async fetchWorklets() {
    // A browser remembers that an address has failed, so each attempt has its own.
    await this.context.audioWorklet.addModule(new URL(`worklets.js?${this.loads++}`, import.meta.url));
    this.player = new AudioWorkletNode(this.context, "player", { outputChannelCount: [1] });
    this.player.port.onmessage = ({ data }) => this.onPlayed(data);
    this.player.connect(this.context.destination);
    this.player.connect(this.meter);
    this.recorder = new AudioWorkletNode(this.context, "recorder", { numberOfOutputs: 0 });
    this.recorder.port.onmessage = ({ data }) =>
      this.source && this.onHeard(btoa(String.fromCharCode(...new Uint8Array(data.buffer))));
    this.source?.connect(this.recorder);
  }

  get nowS() {
    return this.context.currentTime;
  }

  // Drop what is queued, and from now on take only this turn's frames.
  begin(turn) {
    this.player?.port.postMessage({ begin: true, turn });
  }

  add(turn, base64, starved) {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    const samples = Float32Array.from(new Int16Array(bytes.buffer), (value) => value / 32768);
    this.player.port.postMessage({ turn, samples, starved }, [samples.buffer]);
  }

  playTrack(track) {
    this.speaker.srcObject = new MediaStream([track]);
    this.speaker.play().catch(() => {}); // it fails only if we hang up first
    this.context.createMediaStreamSource(this.speaker.srcObject).connect(this.meter);
  }

  get audible() {
    const samples = new Float32Array(this.meter.fftSize);
    this.meter.getFloatTimeDomainData(samples);
    return samples.some((sample) => Math.abs(sample) > AUDIBLE);
  }

  async listen() {
    const audio = { echoCancellation: true, channelCount: 1 };
    const microphone = await navigator.mediaDevices.getUserMedia({ audio });
    this.stopListening();
    microphone.getTracks()[0].onended = this.onUnplugged;
    this.source = this.context.createMediaStreamSource(microphone);
    if (this.recorder) this.source.connect(this.recorder);
  }

  stopListening() {
    this.source?.disconnect();
    this.source?.mediaStream.getTracks().forEach((track) => track.stop());
    this.source = null;
  }
}

export async function until(condition, timeoutMs) {
  const deadline = performance.now() + timeoutMs;
  while (!condition() && performance.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 4));
  }
  return condition();
}

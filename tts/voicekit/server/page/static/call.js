// One WebRTC connection, over which the server sends its audio.

import { until } from "./sound.js";

let calls = 0;

export class Call {
  id = `call ${++calls}`; // so that a late answer to an earlier call is not taken for ours

  // `ready` resolves once audio can come, or we hang up. It never hangs.
  constructor(link, sound, stun) {
    this.peer = new RTCPeerConnection({ iceServers: stun ? [{ urls: stun }] : [] });
    this.peer.addTransceiver("audio", { direction: "recvonly" });
    this.peer.ontrack = ({ track }) => sound.playTrack(track);
    this.ready = new Promise((resolve, reject) => {
      Object.assign(this, { link, settle: resolve, fail: reject });
      this.offer().catch(reject);
    });
  }

  async offer() {
    await this.peer.setLocalDescription();
    await until(() => this.peer.iceGatheringState === "complete", 2000); // or go with what there is
    if (this.peer.signalingState === "closed") return;
    this.link.send({ type: "offer", context_id: this.id, sdp: this.peer.localDescription.sdp });
  }

  async takeAnswer(sdp) {
    await this.peer.setRemoteDescription({ type: "answer", sdp });
    if (!(await until(() => this.peer.connectionState === "connected", 10000))) {
      throw new Error("WebRTC did not connect: UDP may be blocked between here and the server.");
    }
    this.peer.onconnectionstatechange = () => this.peer.connectionState === "failed" && this.link.drop();
    this.settle();
  }

  hangUp() {
    this.settle();
    this.peer.close();
    this.link.send({ type: "hang_up" });
  }
}

"""A phone agent for Twilio. docs/phone.md says how to run it."""

import asyncio
import io
import os

import soundfile
from aiohttp import web
from twilio.request_validator import RequestValidator

import voicekit
from voicekit.phone import twilio

URL = os.environ["PUBLIC_URL"]  # as Twilio knows it, such as https://agent.example.com/
STREAM_URL = URL.replace("http", "ws", 1)
VALIDATOR = RequestValidator(os.environ["TWILIO_AUTH_TOKEN"])
GREETING = voicekit.speak("Hello, this is the parcel desk. How can I help?").audio()
FILLER = voicekit.speak("One moment while I look that up.").audio()
RECOGNIZER = voicekit.models.asr()  # a real agent would use a streaming one


async def look_up_order() -> str:
    await asyncio.sleep(1)  # your tool goes here
    return "The caller's parcel arrives on Friday."


def transcribe(mulaw: bytes) -> str:
    samples, _ = soundfile.read(
        io.BytesIO(mulaw), format="RAW", subtype="ULAW", samplerate=8000, channels=1
    )
    stream = RECOGNIZER.stream()
    stream.feed(voicekit.resample_linear(samples, 8000, 16000))
    return stream.finish()


async def listen(call: twilio.Call, questions: asyncio.Queue[str | None]) -> None:
    remark, quiet = b"", 0
    async for frame in call.audio:
        quiet = 0 if any(byte & 0x7F < 0x40 for byte in frame) else quiet + 1  # mu-law's loud half
        remark = (remark + frame)[-240_000:] if quiet < 30 else frame
        if quiet == 29 and len(remark) > 30 * len(frame):
            text = await asyncio.to_thread(transcribe, remark)
            if call.line.caller_said(text):
                questions.put_nowait(text)
    questions.put_nowait(None)


async def converse(call: twilio.Call, questions: asyncio.Queue[str | None]) -> None:
    history = [{"role": "system", "content": "You answer the phone at a parcel desk. Be brief."}]
    speech = voicekit.speak(GREETING)
    while True:
        history.append({"role": "assistant", "content": await call.line.play(speech)})  # as heard
        if (question := await questions.get()) is None:
            return
        history.append({"role": "user", "content": question})
        if "order" in question:
            call.line.play(voicekit.speak(FILLER))
            history.append({"role": "system", "content": await look_up_order()})
        speech = voicekit.speak(voicekit.llm.chat_stream(history))


async def handle(request: web.Request) -> web.StreamResponse:
    """Twilio posts when a call comes in, and then opens the stream that the answer names."""
    url, fields = (URL, await request.post()) if request.method == "POST" else (STREAM_URL, {})
    if not VALIDATOR.validate(url, fields, request.headers.get("X-Twilio-Signature", "")):
        raise web.HTTPForbidden
    if request.method == "POST":
        twiml = f'<Response><Connect><Stream url="{STREAM_URL}"/></Connect></Response>'
        return web.Response(text=twiml, content_type="text/xml")
    await (socket := web.WebSocketResponse()).prepare(request)
    async with twilio.connect(socket) as call, asyncio.TaskGroup() as tasks:
        tasks.create_task(listen(call, questions := asyncio.Queue[str | None]()))
        tasks.create_task(converse(call, questions))
    return socket


app = web.Application()
app.add_routes([web.post("/", handle), web.get("/", handle)])
web.run_app(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8080")))

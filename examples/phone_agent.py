"""A phone agent for Twilio. docs/phone.md says how to run it."""

import asyncio
import gc
import os

from aiohttp import web
from twilio.request_validator import RequestValidator

from voicekit import llm, models, resample_linear, speak
from voicekit.phone import twilio

URL = os.environ["PUBLIC_URL"].rstrip("/")  # as Twilio knows it: https://agent.example.com
STREAM = URL.replace("http", "ws", 1)
TWIML = f'<Connect><Stream url="{STREAM}/"/></Connect><Dial>{os.environ["PERSON"]}</Dial>'
VALIDATOR, RECOGNIZER = RequestValidator(os.environ["TWILIO_AUTH_TOKEN"]), models.asr()
NOTICE = speak("This is the parcel desk. You are talking to a machine.").audio()  # made once


async def listen(call: twilio.Call, answers: list[str]) -> None:
    async for remark in call.line.remarks():
        stream = RECOGNIZER.stream()  # a real agent would use one that is made for phone calls
        await asyncio.to_thread(stream.feed, resample_linear(remark.array, 8000, 16000))
        if call.line.caller_said(text := await asyncio.to_thread(stream.finish)):
            answers += text.split()


async def take_keys(call: twilio.Call, answers: list[str]) -> None:
    async for key in call.digits:
        call.line.clear()
        answers.append(key)


async def ask(call: twilio.Call, answers: list[str], question: str, *choices: str) -> str | None:
    for attempt in range(3):
        opening = "Sorry." if answers else "Are you still there?"
        answers.clear()
        await call.line.play(speak(f"{opening} {question}" if attempt else question))
        while not answers and call.line.silence_s < 5:
            await asyncio.sleep(0.05)
        if chosen := [choice for word in answers for choice in choices if word.startswith(choice)]:
            return chosen[-1]
    return None


async def converse(call: twilio.Call, answers: list[str]) -> None:
    await call.line.play(speak(NOTICE), interruptible=False)
    if await ask(call, answers, "Are you calling about a parcel?", "ye", "no") == "ye":  # or yeah
        if await ask(call, answers, "Press one to find it, or two for a person.", "1", "2") != "1":
            await call.line.play(speak("I will put you through."), interruptible=False)
            return  # the stream ends, and Twilio goes on to <Dial>
        call.line.play(speak("One moment while I look that up."))
        found = await asyncio.sleep(2, "It arrives on Friday.")  # your tool goes here
        request = {"role": "user", "content": f"Tell a caller about their parcel: {found}"}
        await call.line.play(speak(llm.chat_stream([request])))
    call.line.play(speak("Thank you for calling. Goodbye."), interruptible=False)
    await call.hang_up()


async def handle(request: web.Request) -> web.StreamResponse:
    """Twilio posts when a call comes in, and then opens the stream that the answer names."""
    url, fields = (URL, await request.post()) if request.method == "POST" else (STREAM, {})
    signature = request.headers.get("X-Twilio-Signature", "")
    if not any(VALIDATOR.validate(url + slash, fields, signature) for slash in ("", "/")):
        raise web.HTTPForbidden
    if request.method == "POST":
        return web.Response(text=f"<Response>{TWIML}</Response>", content_type="text/xml")
    await (socket := web.WebSocketResponse()).prepare(request)
    async with asyncio.TaskGroup() as tasks, twilio.connect(socket) as call:
        tasks.create_task(listen(call, answers := list[str]()))
        tasks.create_task(take_keys(call, answers))
        await converse(call, answers)
    return socket


(app := web.Application()).add_routes([web.post("/", handle), web.get("/", handle)])
gc.freeze()  # or each full garbage collection goes over the models, and holds up every call
web.run_app(app, host=os.getenv("HOST", "127.0.0.1"), port=int(os.getenv("PORT", "8080")))

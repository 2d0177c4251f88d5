"""`speak` on the streams of the real LLM clients, each pointed at a scripted server on loopback."""

import asyncio
import json

import anthropic
import ollama
import openai
import pytest
from langchain_core.messages import AIMessageChunk, ToolMessage
from langchain_ollama import ChatOllama

from support import python
from toy import heard, pitches
from voicekit import VoicekitError, speak
from voicekit.audio.clip import joined

ASK = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
PARTS = "It is", " sunny."


def events(*bodies):
    return [f"event: {each.get('type', 'x')}\ndata: {json.dumps(each)}\n\n" for each in bodies]


def chat_chunk(*choices):
    body = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "m"}
    return f"data: {json.dumps(body | {'choices': choices})}\n\n"


def block(index, start, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": each} for each in deltas),
        {"type": "content_block_stop", "index": index},
    ]


CHAT = [
    chat_chunk(),
    chat_chunk({"index": 0, "delta": {"role": "assistant", "reasoning_content": "Think."}}),
    *(chat_chunk({"index": 0, "delta": {"content": part}}) for part in PARTS),
    chat_chunk({"index": 0, "delta": {}, "finish_reason": "stop"}),
    "data: [DONE]\n\n",
]
RESPONSES = events(
    {"type": "response.reasoning_summary_text.delta", "delta": "Think."},
    *({"type": "response.output_text.delta", "delta": part} for part in PARTS),
    {"type": "response.output_text.done", "text": "".join(PARTS)},
    {"type": "response.function_call_arguments.delta", "delta": '{"city": "Rome"}'},
)
MESSAGE = {"id": "1", "role": "assistant", "content": [], "usage": {"output_tokens": 0}}
ANTHROPIC = events(
    {"type": "message_start", "message": MESSAGE | {"type": "message", "model": "m"}},
    *block(0, {"type": "thinking", "thinking": ""}, {"type": "thinking_delta", "thinking": "Hm."}),
    *block(1, {"type": "text", "text": ""}, *({"type": "text_delta", "text": t} for t in PARTS)),
    *block(
        2,
        {"type": "tool_use", "id": "1", "name": "f", "input": {}},
        {"type": "input_json_delta", "partial_json": '{"city": "Rome"}'},
    ),
    {"type": "message_stop"},
)
OLLAMA = [
    json.dumps(
        {"message": {"role": "assistant", **said}, "response": said["content"], "done": False}
    )
    + "\n"
    for said in ({"content": "", "thinking": "Think."}, *({"content": part} for part in PARTS))
]
CLIENTS = {
    "openai": (CHAT, openai.OpenAI, openai.AsyncOpenAI),
    "responses": (RESPONSES, openai.OpenAI, openai.AsyncOpenAI),
    "anthropic": (ANTHROPIC, anthropic.Anthropic, anthropic.AsyncAnthropic),
    "ollama": (OLLAMA, ollama.Client, ollama.AsyncClient),
    "generate": (OLLAMA, ollama.Client, ollama.AsyncClient),
}
STREAMS = {
    "openai": lambda client: client.chat.completions.create(**ASK, stream=True),
    "responses": lambda client: client.responses.create(model="m", input="Hi", stream=True),
    "anthropic": lambda client: client.messages.create(**ASK, max_tokens=9, stream=True),
    "ollama": lambda client: client.chat(**ASK, stream=True),
    "generate": lambda client: client.generate("m", "Hi", stream=True),
}


def client_of(kind, url):
    return kind(url) if kind.__module__.startswith("ollama") else kind(base_url=url, api_key="k")


def is_the_reply(samples):
    return heard(samples) == pitches("".join(PARTS))


async def said(source, toy):
    return joined([audio.array async for audio in speak(source, voice=toy)])


@pytest.mark.parametrize("name", CLIENTS)
def test_only_the_text_is_said(fake_llm, toy, name):
    fake_llm.script, blocking, awaited = CLIENTS[name]

    async def main():
        return await said(await STREAMS[name](client_of(awaited, fake_llm.url)), toy)

    assert is_the_reply(asyncio.run(main()))
    stream = STREAMS[name](client_of(blocking, fake_llm.url))
    assert is_the_reply(speak(stream, voice=toy).audio().array)


def test_the_helpers_that_give_each_text_twice(fake_llm, toy):
    fake_llm.script = ANTHROPIC
    with client_of(anthropic.Anthropic, fake_llm.url).messages.stream(
        **ASK, max_tokens=9
    ) as stream:
        assert is_the_reply(speak(stream, voice=toy).audio().array)
    fake_llm.script = CHAT
    with client_of(openai.OpenAI, fake_llm.url).chat.completions.stream(**ASK) as stream:
        assert is_the_reply(speak(stream, voice=toy).audio().array)


def test_langchain(fake_llm, toy):
    fake_llm.script, model = OLLAMA, ChatOllama(model="m", base_url=fake_llm.url, reasoning=True)
    assert is_the_reply(speak(model.stream("Hi"), voice=toy).audio().array)
    assert is_the_reply(asyncio.run(said(model.astream("Hi"), toy)))
    blocks = [
        {"type": "reasoning", "reasoning": "Hm."},
        {"type": "text", "text": PARTS[0]},
        PARTS[1],
    ]
    messages = [ToolMessage("21 degrees", tool_call_id="1"), AIMessageChunk(blocks)]
    assert is_the_reply(speak(messages, voice=toy).audio().array)


def test_a_failure_that_comes_as_an_event_is_raised(fake_llm, toy):
    failed = {"type": "response.failed", "response": {"error": {"message": "overloaded"}}}
    fake_llm.script = [*RESPONSES, *events(failed)]
    with pytest.raises(VoicekitError, match="the LLM failed: overloaded"):
        speak(STREAMS["responses"](client_of(openai.OpenAI, fake_llm.url)), voice=toy).audio()


def test_no_client_is_imported():
    clients = {"openai", "anthropic", "ollama", "langchain_core"}
    done = python(f"import sys, voicekit; voicekit.speak; print({clients} & set(sys.modules))")
    assert done.stdout == "set()\n", done.stderr


CALL = {"index": 0, "id": "1", "type": "function", "function": {"name": "f", "arguments": ""}}
AROUND_A_CALL = {
    "openai": [
        *(
            chat_chunk({"index": 0, "delta": delta})
            for delta in ({"content": "Let me see"}, {"tool_calls": [CALL]}, {"content": "It is"})
        ),
        "data: [DONE]\n\n",
    ],
    "responses": events(
        {"type": "response.output_text.delta", "delta": "Let me see"},
        {"type": "response.output_item.added", "item": {"type": "web_search_call", "id": "1"}},
        {"type": "response.output_text.delta", "delta": "It is"},
    ),
    "anthropic": events(
        {"type": "message_start", "message": MESSAGE | {"type": "message", "model": "m"}},
        *block(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": "Let me s"}),
        *block(1, {"type": "text", "text": ""}, {"type": "text_delta", "text": "ee"}),  # a citation
        *block(2, {"type": "server_tool_use", "id": "1", "name": "web_search", "input": {}}),
        *block(3, {"type": "text", "text": ""}, {"type": "text_delta", "text": "It is"}),
    ),
    "ollama": [
        json.dumps({"message": {"role": "assistant", **said}, "done": False}) + "\n"
        for said in (
            {"content": "Let me see"},
            {"content": "", "tool_calls": [{"function": {"name": "f", "arguments": {}}}]},
            {"content": "It is"},
        )
    ],
}


@pytest.mark.parametrize("name", AROUND_A_CALL)
def test_the_texts_around_a_tool_call_are_separate_words(fake_llm, toy, name):
    fake_llm.script = AROUND_A_CALL[name]
    speech = speak(STREAMS[name](client_of(CLIENTS[name][1], fake_llm.url)), voice=toy)
    assert heard(speech.audio().array) == pitches("Let me see It is")
    assert speech.interrupt(played_s=60) == "Let me see It is"


def test_so_are_those_of_langchain(toy):
    call = {"type": "tool_use", "id": "1", "name": "f", "input": {}}
    in_blocks = [AIMessageChunk(["Let me see", call, "It is"])]
    result = ToolMessage("21 degrees", tool_call_id="1")
    for messages in (in_blocks, [AIMessageChunk("Let me see"), result, AIMessageChunk("It is")]):
        assert heard(speak(messages, voice=toy).audio().array) == pitches("Let me see It is")

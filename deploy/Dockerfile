# examples/phone_agent.py, with its voice and its recognizer prepared. Build it from the root:
#
#   docker build -f deploy/Dockerfile -t phone-agent .
FROM python:3.11-slim

RUN useradd --create-home agent
WORKDIR /app
COPY pyproject.toml README.md ./
COPY tts/voicekit tts/voicekit
RUN pip install --no-cache-dir '.[asr,phone]' aiohttp twilio

USER agent
RUN python -c "import voicekit; voicekit.models.tts(); voicekit.models.asr()"
COPY examples/phone_agent.py examples/

ENV HF_HUB_OFFLINE=1 HOST=0.0.0.0 PORT=8080 PYTHONUNBUFFERED=1
EXPOSE 8080
CMD ["python", "examples/phone_agent.py"]

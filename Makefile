PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
STEPS := synth split first_audio stream normalize roundtrip frames report
VOICES ?= build/package/voices

export VOICE_OUT

# The steps measure time, so they never run side by side.
.NOTPARALLEL:
.PHONY: all $(STEPS) test test-system test-gpu test-frameworks test-windows lint bench train clean

all $(STEPS): $(VENV)/.lab
	@$(BIN)/python tts/run_lab.py $@

test: $(VENV)/.dev
	$(BIN)/python -m pytest -q -m 'not system and not gpu' -n auto --maxprocesses 4 --dist loadfile

# These are slow, or need the Debian packages that .ci/run installs, git, and a package index.
test-system: $(VENV)/.dev
	$(BIN)/python -m pytest -q -m system

# These need an NVIDIA GPU. `test-system` runs the same on an emulated one.
test-gpu: $(VENV)/.dev
	$(BIN)/python -m pytest -q -m gpu

# Pipecat and LiveKit are large, and hold back libraries that we use, so they live apart.
test-frameworks:
	$(MAKE) VENV=$(VENV)/frameworks $(VENV)/frameworks/.frameworks
	$(VENV)/frameworks/bin/python -m pytest -q tests/frameworks

# Windows' Python under Wine, with voicekit from its wheel. This needs what .ci/run installs.
test-windows: $(VENV)/.dev
	$(BIN)/python -m pytest -q tests/windows $(WINDOWS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

bench: $(VENV)/.peers
	PYTHONPATH=tts $(BIN)/python -m bench --picture docs/first-sound.svg $(BENCH)

# Kokoro's light decoder. This takes hours, and goes on from where it was stopped.
# Threads that spin while they wait make it twenty times as slow on a machine that has other work.
train: $(VOICES)
	$(MAKE) VENV=$(VENV)/training $(VENV)/training/.training
	OMP_WAIT_POLICY=passive PYTHONPATH=tts $(VENV)/training/bin/python -m training \
	  --voices $(VOICES) --folder build/light $(TRAIN)

build/package/voices:
	mkdir -p build
	cd build && npm pack kokoro-js@1.2.1 && tar xzf kokoro-js-1.2.1.tgz package/voices

clean:
	@$(PYTHON) tts/run_lab.py clean

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) and sys.exit() or \
	  sys.exit("voicekit needs Python 3.11 or later: run make PYTHON=/path/to/python3.11")'
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra that has been installed.
$(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check --prefer-binary -e '.[$*]'
	@touch $@

# Every target sets up what it needs in .venv. Python 3.11 or later must be on the PATH.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test rp2040js lint lowest bench clean

demo: .venv/core
	@mkdir -p build
	$(BIN)/hanoi-robot run --disks 4 --fast --replay build/replay.html --open
	@echo 'To use hanoi-robot in this terminal, first run: source $(BIN)/activate'

# Many tests wait on a process in real time, so even two cores keep three workers busy.
# The matrices are small, and the threads of BLAS and OpenCV would only spin.
test: .venv/dev
	$(BIN)/python -m compileall -q hanoi_robot
	OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1 $(BIN)/pytest -q -rs -n 3 --dist worksteal

# The Pico's emulator, from npm into the user's cache. Without it, the Pico's tests are skipped.
rp2040js: .venv/dev
	$(BIN)/python -m testbed.firmware.pico

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Every command once, with each direct dependency at the lowest version that pyproject.toml allows.
lowest: .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct \
		--editable ".[alerts,camera,feetech,parts,physics,pi]"
	build/lowest/bin/python tests/every_command.py

bench: .venv/dev
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.planner

clean:
	rm -rf .venv build dist

# An environment that was made with too old a Python, or without pip, would fail every later try.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo 'This needs Python 3.11 or later. Install one, and name it: make demo PYTHON=python3.13'; \
		exit 1; }
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/pip
	@echo 'Installing into .venv. The first time, this takes a minute or two.'
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@

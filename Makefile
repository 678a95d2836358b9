# Every target sets up what it needs in .venv. Python 3.11 or later must be on the PATH.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test rp2040js lint lowest bench clean

demo: .venv/core
	$(BIN)/hanoi-robot run --disks 4 --replay build/replay.html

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

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/python build
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

build:
	mkdir -p $@

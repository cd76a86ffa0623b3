# GNURADIO=apt|conda chooses where GNU Radio comes from; VENV, where the environment goes.
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
SETUP := bash scripts/setup.sh "$(abspath $(VENV))" "$(GNURADIO)"

.PHONY: help demo env test lint starter

help:
	@echo "make demo     watch simulated air, discover a new link and learn it"
	@echo "make env      set up $(VENV), with training and the development tools"
	@echo "make test     run the tests"
	@echo "make lint     check style and types"
	@echo "make starter  rebuild the starter model"

demo:
	@$(SETUP) sensor
	"$(BIN)/dronewatch" demo

env:
	@$(SETUP) full

test: env
	@bash scripts/test-tools.sh
	PATH="$(BIN):$$PATH" "$(BIN)/python" -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

lint: env
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"

# Without these, the C library gives each large tensor back, and training pays to page it in again.
starter: export MALLOC_MMAP_THRESHOLD_ := 4000000000
starter: export MALLOC_TRIM_THRESHOLD_ := 4000000000
starter: env
	"$(BIN)/python" models/build.py

# GNURADIO=apt|conda|none chooses where GNU Radio comes from; VENV, where the environment goes.
# PYTORCH=no leaves out training, and the tests that need it.
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
SETUP := bash scripts/setup.sh "$(abspath $(VENV))" "$(GNURADIO)"

# Many containers set this. Each of the tests' processes would then compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

# The workers fill the cores already, and their libraries' threads would only wait for each other.
PYTEST := OMP_NUM_THREADS=1 PATH="$(BIN):$$PATH" "$(BIN)/python" -m pytest --numprocesses=auto --maxprocesses=4

.PHONY: help demo env test test-quick lint starter

help:
	@echo "make demo        watch simulated air, discover a new link and learn it"
	@echo "make env         set up $(VENV), with training and the development tools"
	@echo "make test-quick  run the quick tests, in about a minute"
	@echo "make test        run all the tests"
	@echo "make lint        check style, types and the import order"
	@echo "make starter     rebuild the starter model"

demo:
	@$(SETUP) sensor
	"$(BIN)/dronewatch" demo

env:
	@$(SETUP) $(if $(filter no,$(PYTORCH)),tests,full)

test: env
	@bash scripts/test-tools.sh "$(abspath $(VENV))"
	$(PYTEST) --dist=loadfile

test-quick: env
	$(PYTEST) --dist=loadfile -m "not slow"

lint: env
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# Without these, the C library gives each large tensor back, and training pays to page it in again.
starter: export MALLOC_MMAP_THRESHOLD_ := 4000000000
starter: export MALLOC_TRIM_THRESHOLD_ := 4000000000
starter: env
	"$(BIN)/python" models/build.py

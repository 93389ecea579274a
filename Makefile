# QGIS_PYTHON=/path/to/python uses your own QGIS; QGIS_VERSION=3.40 uses the oldest supported one.
export QGIS_PYTHON QGIS_VERSION
PYTHON ?= python3
QGIS := scripts/qgis-python
TOOLS := $(QGIS) --with tests/requirements.txt
BENCH := $(QGIS) --with benchmarks/requirements.txt
MEASURES := timings accuracy experiments fit population planning surveys network crowds

.PHONY: demo test test-windows lint zip install generated screenshots bench agreement $(MEASURES)

demo:
	@$(QGIS) -m scripts.demo build/demo

test:
	@$(TOOLS) -m pytest $(ARGS)

test-windows:
	@scripts/windows-python -m pytest -p no:cacheprovider tests/core tests/api $(ARGS)

lint:
	@$(TOOLS) -m ruff check .
	@$(TOOLS) -m ruff format --check .
	@$(TOOLS) -m mypy
	@$(TOOLS) -m bandit --quiet --recursive pipkq_plugin

zip:
	@$(PYTHON) scripts/package.py --email="$(EMAIL)" --homepage="$(HOMEPAGE)" \
		--repository="$(REPOSITORY)" --tracker="$(TRACKER)"

install:
	@$(PYTHON) scripts/package.py --install="$(or $(PROFILE),default)"

generated:
	@$(QGIS) -m scripts.reference docs/reference.md
	@$(TOOLS) -m scripts.api_stub pipkq_plugin/api/__init__.pyi
	@$(QGIS) -m scripts.models pipkq_plugin/resources/models

screenshots:
	@$(QGIS) -m tests.desktop.launch build/screenshots

bench:
	@$(BENCH) -m benchmarks.bench $(ARGS)
	@$(BENCH) -m benchmarks.planning $(filter %.gpkg,$(ARGS))

agreement:
	@$(BENCH) -m benchmarks.agreement $(filter-out %.pbf,$(ARGS))
	@$(BENCH) -m benchmarks.osrm_agreement $(filter %.pbf,$(ARGS))

$(MEASURES):
	@$(BENCH) -m benchmarks.$@ $(ARGS)

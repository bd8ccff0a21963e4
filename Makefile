# Every target first makes its own environment, .venv-<Blender version>.
# BLENDER=4.5 or BLENDER=5.2 picks the version; the default is the newest with a Python here.
PYTHON ?= python3
BLENDER ?= auto
IN_ENV = $(PYTHON) scripts/environment.py

.PHONY: demo test validator lint zip zips bench

demo:
	@$(IN_ENV) $(BLENDER) -m footfall.batch.demo out

test:
	@$(IN_ENV) $(BLENDER) -m pytest $(ARGS)

# The Khronos glTF validator. The tests that call it are skipped without it.
validator:
	@npm install --prefix .node --no-save --no-audit --no-fund --ignore-scripts \
		gltf-validator@2.0.0-dev.3.10

# mypy needs the checkout under the package's name.
lint:
	@$(IN_ENV) $(BLENDER) -m ruff check .
	@$(IN_ENV) $(BLENDER) -m ruff format --check .
	@mkdir -p .mypy_cache/source && ln -sfn ../.. .mypy_cache/source/footfall
	@cd .mypy_cache/source && $(PYTHON) footfall/scripts/environment.py $(BLENDER) \
		-m mypy --config-file footfall/pyproject.toml --cache-dir .. -p footfall

zip:
	@$(IN_ENV) $(BLENDER) scripts/build_zip.py dist

zips:
	@$(IN_ENV) $(BLENDER) scripts/build_zip.py dist --all

bench:
	@$(IN_ENV) $(BLENDER) benchmarks/generate_gait.py
	@$(IN_ENV) $(BLENDER) benchmarks/direct_gait.py
	@$(IN_ENV) $(BLENDER) benchmarks/herd.py
	@$(IN_ENV) $(BLENDER) benchmarks/render.py
	@$(IN_ENV) $(BLENDER) benchmarks/finger_walk.py
	@$(IN_ENV) $(BLENDER) benchmarks/dynamic_walk.py
	@$(IN_ENV) $(BLENDER) benchmarks/tasks.py
	@$(IN_ENV) $(BLENDER) benchmarks/routes.py
	@$(IN_ENV) $(BLENDER) benchmarks/climb.py
	@$(IN_ENV) $(BLENDER) benchmarks/climb_parts.py
	@$(IN_ENV) $(BLENDER) benchmarks/tcb.py
	@$(IN_ENV) $(BLENDER) benchmarks/clean_curves.py $(ARGS)

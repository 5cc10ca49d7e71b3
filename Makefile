DATA ?= ../shared/data
RUN ?= runs/yolov7e-lite
WEIGHTS = pear_blossom_perception/weights/yolov7e-lite.safetensors

.PHONY: demo test reference weights

demo:
	@tools/run python3 tools/demo.py

test:
	tools/run --with train,check ruff check
	tools/run ruff format --check
	tools/run mypy
	tools/run lint-imports
	tools/run python3 -m pytest --data="$(DATA)"

reference:
	tools/run python3 tools/reference.py > docs/reference.md

weights:
	tools/run pear-blossom train "$(DATA)/apple/train.json" \
	  --val "$(DATA)/apple/val.json" --out "$(RUN)" --from-scratch --minutes 76 \
	  --credit "Apple photos and masks: UC-hereariim-blossom, MIT, (c) 2022 Herearii Metuarea. Boxes and branch lines are model-labelled."
	cp "$(RUN)/model.safetensors" $(WEIGHTS)

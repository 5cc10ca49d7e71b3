DATA ?= ../shared/data
MINUTES_yolov7e-lite = 150
MINUTES_yolov7e = 32
MINUTES_yolov5s-shuffle-ghost = 20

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

weights: weights-yolov7e-lite weights-yolov7e weights-yolov5s-shuffle-ghost

weights-%:
	tools/run pear-blossom train "$(DATA)/apple/train.json" \
	  --val "$(DATA)/apple/val.json" --out runs/$* --model $* --from-scratch --minutes $(MINUTES_$*) \
	  --credit "Apple photos and masks: UC-hereariim-blossom, MIT, (c) 2022 Herearii Metuarea. Boxes and branch lines are model-labelled."
	cp runs/$*/model.safetensors pear_blossom_perception/weights/$*.safetensors

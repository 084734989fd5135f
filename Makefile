# Build output, models and test tools live outside the checkout, so a fresh clone starts warm.
export HUSHGATE_BUILD_CACHE ?= $(HOME)/.cache/hushgate-build
export CARGO_TARGET_DIR ?= $(HUSHGATE_BUILD_CACHE)/target
export AWS_EC2_METADATA_DISABLED = true

BINARY = $(CARGO_TARGET_DIR)/debug/hushgate
TEST_MODELS = HUSHGATE_MODELS="$${HUSHGATE_MODELS:-$(HUSHGATE_BUILD_CACHE)/models}"

# The end-to-end tests need an X desktop. On a Mac, `hushgate doctor --desktop` takes their place.
ifeq ($(shell uname),Darwin)
PACKAGES = --workspace --exclude hushgate-tests
else
PACKAGES = --workspace
endif

.PHONY: run test lint dist

## Starts the assistant. With no display, shows it at work in Thunderbird, on a practice inbox.
run:
	.make/install run
	@echo "Building Hushgate. The first build takes about 15 minutes on 2 cores."
	cargo build --locked --release --package hushgate
	.make/run "$(CARGO_TARGET_DIR)/release/hushgate"

## Runs every test.
test:
	.make/install test
	cargo build --locked $(PACKAGES) --bins --tests
	$(TEST_MODELS) HUSHGATE_HOME="$(HUSHGATE_BUILD_CACHE)/no-home" "$(BINARY)" setup --models
	$(TEST_MODELS) HUSHGATE_BIN="$(BINARY)" cargo test --locked $(PACKAGES) --no-fail-fast
	$(TEST_MODELS) ONLY_TESSERACT=1 cargo test --locked $(PACKAGES) --test pixels

## Checks formatting, the source's layout, and lints in Rust, shell and Python.
lint:
	.make/install lint
	cargo fmt --all --check
	cargo clippy --locked $(PACKAGES) --all-targets -- -D warnings
	git grep -lE '^#!(/usr/bin/env bash|/bin/sh)$$' -- ':!*.rs' ':!*.md' | xargs shellcheck
	"$(HUSHGATE_BUILD_CACHE)/venv/bin/ruff" check --no-cache . .ci/check-layout .ci/check-availability
	"$(HUSHGATE_BUILD_CACHE)/venv/bin/mypy" --strict --cache-dir /dev/null --scripts-are-modules .ci/check-layout .ci/check-availability
	"$(HUSHGATE_BUILD_CACHE)/venv/bin/mypy" --strict --cache-dir /dev/null --ignore-missing-imports vault/training vault/benches policy/meaning/training agent/desktop/benches
	.ci/check-layout

## Builds an archive in dist/ for other machines of this kind. On x86 they need AVX2.
dist:
	.make/install dist
	@# Cargo does not notice GGML_NATIVE, and would reuse a Whisper that was built for this CPU alone.
	cargo clean --quiet --release --package whisper-rs-sys
	GGML_NATIVE=OFF cargo build --locked --release --package hushgate
	.make/dist "$(CARGO_TARGET_DIR)/release/hushgate" dist

# Each target sets up what it needs. Build caches go in the user's cache folder; the binary lands in target/.
CARGO := scripts/with-rust cargo
E2E := scripts/with-browser

.PHONY: run build install dist test test-full lint screenshot bench

run: build ## Build, start and print the address. Pass flags as ARGS="--model gpt-5-mini"
	target/release/glassbox $(ARGS)

build: ## The release binary, target/release/glassbox
	$(CARGO) build --release --locked

install: ## Puts the release binary in Cargo's bin folder
	$(CARGO) install --locked --path .

dist: build ## Packs the release binary and its manual, in target/dist/
	scripts/with-rust scripts/dist target/release/glassbox target/dist

test: ## Rust tests on SQLite and PostgreSQL, then Playwright in Chromium on the binary that they built
	scripts/with-program curl $(CARGO) test --locked
	GLASSBOX_TEST_ON=postgres scripts/with-postgres $(CARGO) test --locked --lib store:: -- --include-ignored
	GLASSBOX_TEST_ON=postgres scripts/with-postgres scripts/with-program curl $(CARGO) test --locked --test api -- --include-ignored
	$(E2E) npx playwright test --project=page

test-full: test ## Also the slow checks: long simulations and fuzzing, installs, real models and agents, and a soak
	GLASSBOX_SEEDS=0..10000 $(CARGO) test --locked --lib every_schedule
	$(CARGO) test --locked --no-default-features --features ssr --lib the_feature_that_it_lacks
	GLASSBOX_FUZZ=20 $(CARGO) test --locked --lib fuzz::
	scripts/with-rust scripts/check-install
	scripts/real-model --prepare
	scripts/ag-ui-agents --prepare
	scripts/with-cargo-leptos cargo leptos build --lib-cargo-args=--locked --bin-cargo-args=--locked
	$(E2E) npx playwright test --project=full
	GLASSBOX_TEST_ON=postgres scripts/with-postgres $(E2E) npx playwright test --project=full api.spec
	$(MAKE) bench ARGS=soak

lint: ## Formatters, linters and type checkers
	$(CARGO) fmt --check
	$(CARGO) fmt --check --manifest-path examples/embedded/Cargo.toml
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(CARGO) clippy --locked --all-targets --no-default-features --features ssr -- -D warnings
	$(CARGO) clippy --locked --all-targets --no-default-features --features page --target wasm32-unknown-unknown -- -D warnings
	scripts/with-node end2end npm run --silent lint
	scripts/with-node bench npx tsc
	scripts/lint-scripts

screenshot: ## Takes the README's picture
	$(CARGO) build --locked
	$(E2E) npx playwright test --project=screenshot

bench: build ## Measures the release binary beside its peers. Choose one as ARGS="relay 8000 30 1"
	$(E2E) ../scripts/with-bench node run.ts $(ARGS)

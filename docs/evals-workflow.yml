# Copy to .github/workflows/evals.yml. Keep `replay` or, for a long suite, `shard` and `merge`,
# and make `replay` or `merge` the required check. In a workspace, add `-p PACKAGE` to each command.
name: evals

on:
  pull_request:
  merge_group:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # Absolute, since Cargo starts a test in its package's root, and outside the cached target folder.
  RUNS: ${{ github.workspace }}/eval-runs

jobs:
  # Recorded replies: no key, so it works for forks too.
  replay:
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --test evals -- --report html,junit --out "$RUNS/replay"
      # Fails if a check can no longer fail.
      - run: cargo test --locked --test evals -- --audit
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: evals-replay
          path: ${{ env.RUNS }}/replay

  # Every call made anew, to see whether the model behind the recordings has changed.
  fresh:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: Swatinem/rust-cache@v2
      # --max-cost needs the suite to state its prices.
      - run: cargo test --locked --test evals -- --fresh --max-cost 5 --report html --out "$RUNS/fresh"
        env:
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }} # the variable that your client reads
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: evals-fresh
          path: ${{ env.RUNS }}/fresh

  shard:
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --test evals -- --shard ${{ matrix.shard }}/4 --out "$RUNS/shard"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: evals-shard-${{ matrix.shard }}
          path: ${{ env.RUNS }}/shard
          overwrite: true

  # Runs however the shards ended, since a skipped job counts as a passed check.
  # The cases of a lost shard are missing, and resuming runs them here.
  merge:
    needs: shard
    if: always() && (github.event_name == 'pull_request' || github.event_name == 'merge_group')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: Swatinem/rust-cache@v2
      - uses: actions/download-artifact@v7
        with:
          pattern: evals-shard-*
          path: ${{ env.RUNS }}
      # A merge that needs further attempts is unresolved, and resuming makes them.
      - run: >-
          cargo test --locked --test evals -- --from "$RUNS"/evals-shard-* --report html,junit --out "$RUNS/merged" ||
          cargo test --locked --test evals -- --resume --from "$RUNS/merged" --report html,junit
      - run: cargo test --locked --test evals -- --audit
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: evals-merged
          path: ${{ env.RUNS }}/merged

name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ github.event_name == 'schedule' && '3.13' || '3.11' }}
      - name: Drop the pins, for the weekly run on the newest dependencies
        if: github.event_name == 'schedule'
        run: echo "CONSTRAINTS=" >> "$GITHUB_ENV"
      - run: make book
      - name: Fetch the EEG recordings; without them their tests are skipped
        continue-on-error: true
        run: .venv/bin/python -c "import rmt_utils; rmt_utils.datasets.load_bonn_eeg('ABCDE')"
      - run: make test
      - run: make lint
      - run: make site-test
        env:
          CHROMIUM: google-chrome

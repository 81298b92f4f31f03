# Copy to .github/workflows/. The repository variable TILETUNE_SOURCE says what pip installs:
# a pinned git URL or a wheel.
name: Tiling gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "$TILETUNE_SOURCE"
        env:
          TILETUNE_SOURCE: ${{ vars.TILETUNE_SOURCE }}
      - name: Gate
        run: |
          shopt -s nullglob
          options=()
          for table in base/tables/*.yaml; do options+=(--baseline "$table"); done
          for spec in specs/*.yaml; do options+=(--covers "$spec"); done
          tiletune gate tables/*.yaml "${options[@]}" --jobs "$(nproc)" \
            --github --markdown "$GITHUB_STEP_SUMMARY" --junit gate.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: tiling-gate
          path: gate.xml

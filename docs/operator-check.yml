# Copy to .github/workflows/. The repository variable TILETUNE_SOURCE says what pip installs:
# a pinned git URL or a wheel.
name: Operator check
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the base that it is made on
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "$TILETUNE_SOURCE"
        env:
          TILETUNE_SOURCE: ${{ vars.TILETUNE_SOURCE }}
      - name: Check
        run: |
          mapfile -d '' files < <(git diff -z --name-only HEAD^ HEAD)
          tiletune check --changed --jobs "$(nproc)" --github --junit check.xml -o failing.yaml \
            -- "${files[@]}"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: operator-check
          path: |
            check.xml
            failing.yaml

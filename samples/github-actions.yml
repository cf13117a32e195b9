# Save as .github/workflows/rkshard.yml. The runner needs rkshard on its PATH and a route to every node.
# Key names can be credentials, so --redact covers the log, the summary and the artifact.
name: rkshard

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  scan:
    runs-on: self-hosted
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4

      - name: Check the cluster for big keys and skew
        shell: bash
        env:
          REDIS_CLUSTER: ${{ vars.REDIS_CLUSTER }}
          REDISCLI_AUTH: ${{ secrets.REDIS_PASSWORD }}
        run: |
          # To adopt today's findings, commit the artifact's report.json as rkshard-baseline.json.
          options=(--config rkshard.yaml --fail-on warning --redact --output report.json)
          if [ -f rkshard-baseline.json ]; then
            options+=(--baseline rkshard-baseline.json)
          fi
          rkshard scan --cluster "$REDIS_CLUSTER" "${options[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: rkshard-report
          path: report.json
          if-no-files-found: ignore

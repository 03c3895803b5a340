# A .github/workflows/performance.yml for a runner of your own, which has algprof installed.
# Let Pages be deployed from Actions, and add the secrets below. ALGPROF_DB is a postgresql:// URL,
# or the absolute path of a file on the runner.
---
name: Performance

"on":
  schedule:
    - cron: 17 2 * * *
  workflow_dispatch:

concurrency: algprof

permissions:
  contents: read
  pages: write
  id-token: write

jobs:
  nightly:
    runs-on: [self-hosted, linux, x64]
    environment: github-pages
    env:
      ALGPROF_DB: ${{ secrets.ALGPROF_DB }}
    steps:
      - uses: actions/checkout@v4

      - name: Run, store, judge and alert
        env:
          ALERT_TO: ${{ vars.ALERT_TO }}
          ALERT_FROM: ${{ vars.ALERT_FROM }}
          SMTP_SERVER: ${{ vars.SMTP_SERVER }}
          SMTP_USER: ${{ secrets.SMTP_USER }}
          SMTP_PASSWORD: ${{ secrets.SMTP_PASSWORD }}
          CHAT_WEBHOOK: ${{ secrets.CHAT_WEBHOOK }}
        run: |
          # Without it, each run would start with no history, and pass.
          : "${ALGPROF_DB:?must name the database that keeps the history}"
          eval "$(algprof env)"
          algprof experiment --label "run $GITHUB_RUN_NUMBER" examples/nightly/experiment.ini

      # Also after a regression, which is when people look.
      - name: Write the trends
        id: trends
        if: ${{ !cancelled() }}
        run: |
          mkdir -p public
          algprof db trend --project tracker --experiment algorithms --html public/index.html
          algprof db trend --project tracker --experiment start-up --html public/start-up.html

      - uses: actions/upload-pages-artifact@v3
        if: ${{ !cancelled() && steps.trends.outcome == 'success' }}
        with:
          path: public

      - uses: actions/deploy-pages@v4
        if: ${{ !cancelled() && steps.trends.outcome == 'success' }}

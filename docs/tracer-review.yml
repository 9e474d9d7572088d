# Keeps one comment on each pull request up to date with `tracer review`.
# Copy this to .github/workflows/, and set two repository variables: TRACER_GIT, the URL of tracer's
# repository, and TRACER_REV, a commit of it.
name: tracer review

# A pull request can read the default branch's cache, but a cache that it makes serves only itself. So
# tracer is compiled on the default branch: run this workflow there once, after each change of TRACER_REV.
# The schedule keeps the cache from expiring.
on:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 4 * * 1,4"

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: tracer-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    # A fork's run may not comment, and its sessions are on the fork.
    if: github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0

      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/tracer
          key: tracer-${{ runner.os }}-${{ vars.TRACER_REV }}

      - name: Install tracer
        env:
          TRACER_GIT: ${{ vars.TRACER_GIT }}
          TRACER_REV: ${{ vars.TRACER_REV }}
        run: |
          # Outside the checkout, so that the pull request's own cargo settings play no part.
          cd "$RUNNER_TEMP"
          if [ ! -x tracer/bin/tracer ]; then
            cargo install --locked --git "$TRACER_GIT" --rev "$TRACER_REV" --root tracer cursor-session-tracer
          fi
          echo "$RUNNER_TEMP/tracer/bin" >> "$GITHUB_PATH"

      - name: Review
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.base_ref }}
        run: |
          tracer pull
          tracer review "origin/$BASE..HEAD" --format markdown > "$RUNNER_TEMP/review.md"

      - name: Comment
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- tracer-review -->"))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$RUNNER_TEMP/review.md"
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/review.md"
          fi

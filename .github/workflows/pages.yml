name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write  # for the branch of notebooks
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install TeX
        run: |
          sudo apt-get update -qq
          xargs --arg-file=tools/tex-packages.txt sudo apt-get install -y -qq --no-install-recommends
      - name: Build the PDF, then the site that links to it
        run: make pdf book
        env:
          BOOK_REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
          BOOK_REPOSITORY_BRANCH: ${{ github.ref_name }}
      - name: Put the plain notebooks on their branch, for Binder and Colab
        env:
          GIT_INDEX_FILE: ${{ runner.temp }}/notebooks-index
        run: |
          git --work-tree=_build/built-notebooks add --all
          commit=$(git -c user.name="$GITHUB_ACTOR" -c user.email= \
            commit-tree "$(git write-tree)" -m "Build the notebooks of $GITHUB_SHA")
          git push --force origin "$commit:refs/heads/built-notebooks"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: deploy
        uses: actions/deploy-pages@v5

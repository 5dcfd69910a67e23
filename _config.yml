title: Random Matrix Theory for Machine Learning
author: The rmt-utils developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", build, "**.ipynb_checkpoints"]

# The site shows the stored outputs; `make test` proves that they are current.
execute:
  execute_notebooks: "off"

latex:
  use_jupyterbook_latex: false

bibtex_bibfiles: [book/appendix/references.bib]

sphinx:
  local_extensions:
    tools.booksite: .
  config:
    # The whole list, so as to leave out Jupyter Book's thebe, which breaks the console.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx-mathjax-offline
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_proof
      - sphinxcontrib.bibtex
      - tools.booksite
    language: en
    bibtex_reference_style: author_year_round
    bibtex_default_style: plain
    nb_render_markdown_format: myst
    nb_merge_streams: true
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_mock_imports: [ipywidgets, torch, torchvision, safetensors]
    # As fields of their own, attributes would lose their last underscore and their grouping.
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_rtype: false
    default_role: code
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
      use_download_button: false  # tools.booksite adds its own

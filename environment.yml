# For conda and Windows. It holds all that the tests, the site and JupyterLab need.
name: rmt-book
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - numpy>=2.0
  - scipy>=1.15
  - scikit-learn>=1.6
  - matplotlib-base>=3.8
  - pandas>=2.2
  - pooch>=1.8
  - psutil>=5.9
  - tqdm>=4.66
  - pytorch-cpu>=2.4
  - torchvision>=0.19
  - safetensors>=0.4
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - hypothesis
  - nbclient
  - nbval
  - polars
  - pyarrow
  - pytest
  - pytest-xdist
  - pip
  - pip:
      - --editable .[book,lab]

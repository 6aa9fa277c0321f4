# What the jobs run in under `snakemake --sdm conda`. Add the libraries of your own methods here.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - beautifulsoup4=4
  - filelock
  - jinja2=3.1
  - matplotlib-base=3.11
  - numba=0.68
  - numpy=2.4
  - pandas=3.0
  - platformdirs
  - pyarrow=25
  - pyyaml=6
  - requests=2
  - scikit-learn=1.9
  - scipy=1.17
  - seaborn-base=0.13
  - statsmodels
  - tenacity
  - tqdm=4
  - pip
  - pip:
      - ncompress==1.0.2
      - pypi-simple==1.8.0
      - python-calamine==0.11.0
      - scikit-posthocs==0.19.0

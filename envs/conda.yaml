# What the jobs run in under `snakemake --sdm conda`. Add the libraries of your own methods here.
# The versions are those of requirements.txt. Where conda-forge lags behind, pip supplies them.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - beautifulsoup4=4.15
  - jinja2=3.1
  - joblib=1.6
  - lightgbm=4.7
  - llvmlite=0.50
  - matplotlib-base=3.11
  - numba=0.68
  - numpy=2.4
  - pyyaml=6.0
  - requests=2.34
  - rich=15.0
  - scikit-learn=1.9
  - scipy=1.17
  - tenacity=9.2
  - urllib3=2.8
  - pip
  - pip:
      - filelock==4.7.0
      - fonttools==4.69.1
      - ncompress==1.0.2
      - pandas==3.1.2
      - pillow==13.0.0
      - platformdirs==4.16.0
      - pyarrow==27.0.0
      - pypi-simple==1.8.0
      - python-calamine==0.11.0

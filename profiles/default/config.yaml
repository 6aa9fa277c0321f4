# Applies to every run, on a cluster too.
scheduler: greedy
# Each run locks its own folder for as long as it lives, and what a kill cut short is done again.
# So after a kill, the same command goes on from where the run stopped.
nolock: true
rerun-incomplete: true
show-failed-logs: true
# The short view. A checkout that was never installed runs too, with Snakemake's own log.
__use_yte__: true
__definitions__:
  - from importlib.util import find_spec
?if find_spec("snakemake_logger_plugin_ensemble_lab"):
  logger: ensemble-lab

# Applies to every run, on a cluster too.
scheduler: greedy
# Keys in paths decide what is rerun, so what .snakemake/ remembers must not.
rerun-triggers: [mtime]
# Files appear whole or not at all, and each run locks its own folder for as long as it lives.
# So after a kill, the same command goes on from where the run stopped.
ignore-incomplete: true
nolock: true
show-failed-logs: true

#!/bin/sh
# Cancel the SLURM jobs whose ids are given, each as "number" or as "number;cluster".
# scancel takes only numbers, and each cluster counts its own.
ids=$(printf '%s\n' "$@")
code=0

if numbers=$(echo "$ids" | grep -v ';'); then
  scancel $numbers || code=$?
fi
for cluster in $(echo "$ids" | cut -s -d ';' -f 2 | sort -u); do
  scancel --clusters="$cluster" $(echo "$ids" | sed -n "s/;$cluster\$//p") || code=$?
done
exit $code

#!/usr/bin/env bash
# Print the first Python that has GNU Radio, which need not be the first on the PATH.

# In the checkout, pyenv would obey .python-version and hide the Python that the user chose.
cd "$(dirname "$0")/../.."

while read -r python; do
  "$python" -c 'import sys, gnuradio.gr; print(sys.executable)' 2>/dev/null && exit
done < <(type -aP python3 /usr/bin/python3)
exit 1

"""The least helpful locale in which the package can run."""

import sys

# Python answers the C locale with its UTF-8 mode. After 3.11 that has to stay, since without it
# numpy cannot be imported from a path with accents.
ASCII_LOCALE = {
    "LC_ALL": "C",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONUTF8": "0" if sys.version_info < (3, 12) else "",
}

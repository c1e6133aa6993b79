"""`python -m basketlib` is the `basketlib` command."""

import sys

from basketlib.display.command import main

sys.exit(main())

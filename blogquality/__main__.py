import sys

from blogquality.cli import main

sys.exit(main())

"""`python -P -m mcp_server`. Without `-P`, an audited repository's own `checks` would load."""

import sys

from mcp_server.cli import main

sys.exit(main())

"""An agent's run: its `log` of calls and results, what its reply `claims`, and an `extract` of a long one."""

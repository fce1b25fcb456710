"""Every audit that applies as one report, with the budgets and the baseline that make it a gate."""

"""What every audit shares: its declaration, the record, rules, configuration and the policy."""

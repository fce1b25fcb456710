"""What every audit shares: the record, rules, configuration and suppression."""

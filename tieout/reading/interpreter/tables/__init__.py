"""What a table's figures mean: statement, metric, period, unit and basis."""

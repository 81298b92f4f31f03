"""What every layer stands on: findings, errors, element types and integer arithmetic."""

"""What every layer stands on: findings, errors, dtypes, files, YAML trees and struct layouts."""
